"""The `remnant` command and the embedded stack."""
