"""Parsing and consolidation in LLM form, through a real `remnant up` and a scripted server."""
