"""The immutable, hash-chained log and its erasable payloads."""
