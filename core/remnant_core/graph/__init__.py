"""Entities, the edges that Postgres implies, and views of the graph."""
