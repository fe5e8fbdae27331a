"""Parsing and consolidation by an LLM. The model proposes, and code decides."""
