"""`remnant export` and `remnant import`."""
