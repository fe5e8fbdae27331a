"""Clients of the embedding model and the LLM."""
