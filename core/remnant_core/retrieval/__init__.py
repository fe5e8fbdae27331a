"""From a query to ranked memories and an injection prompt."""
