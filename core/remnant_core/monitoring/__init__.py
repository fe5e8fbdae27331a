"""Metrics, health and traces. They hold ids, counts and times: never memory content, never keys."""
