"""Episodes: what an agent posts after a turn."""
