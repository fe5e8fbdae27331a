"""Qdrant Edge in a process of its own, behind the few Qdrant REST routes that the vector store calls.

Edge holds the GIL, and only one process may open a shard. This package imports neither the settings nor the
Qdrant client, to stay small.
"""
