"""The workers, which project the log and consolidate it."""
