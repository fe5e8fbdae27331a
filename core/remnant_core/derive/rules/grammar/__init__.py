"""A shallow grammar of English: from text to the clauses that it asserts."""
