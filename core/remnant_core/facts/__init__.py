"""Facts: statements in the log, folded into validity intervals."""
