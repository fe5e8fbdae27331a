"""How well consolidation learns facts and retires them. docs/rules.md has the method and the figures."""
