"""The knowledge graph of the reference MCP memory server, kept as facts."""
