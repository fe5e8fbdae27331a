"""Changes that only make sense beside a fact already known. They add to what the frames find, and need no slot."""
