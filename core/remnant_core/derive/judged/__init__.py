"""What the judge adds to the rules: endings that no rule saw, and statements that none could reword."""
