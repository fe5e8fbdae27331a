"""Checkpoints, leases, dead letters and wake-ups."""
