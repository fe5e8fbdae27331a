"""The Model Context Protocol: tools and resources over the same reads and writes as the routes."""
