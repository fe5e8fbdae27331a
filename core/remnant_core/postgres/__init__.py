"""Connections, named queries and migrations."""
