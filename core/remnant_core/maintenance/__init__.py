"""Rebuilding, verifying and reclaiming: what an operator does to the stores."""
