"""Parsing and consolidation by rules: pure functions that need no model."""

from remnant_core.derive.rules.origin import ORIGIN
from remnant_core.derive.rules.parsing import parse

__all__ = ["ORIGIN", "parse"]
