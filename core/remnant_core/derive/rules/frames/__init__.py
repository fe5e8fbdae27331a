"""Frames: each reads one kind of statement out of a clause. `derivation.py` tries them in order."""
