"""The projections that live outside the log: vectors and the graph."""
