"""MCP on standard input and output, and the configuration that clients need for it."""
