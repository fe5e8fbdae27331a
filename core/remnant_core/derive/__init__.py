"""Parses and facts, derived from episodes by rules or by an LLM."""
