"""The work of `remnant rebuild`, `verify` and `reclaim`. It loads the stores' clients, so only they import it."""
