"""Agents: they exist from their first write, and may be described."""
