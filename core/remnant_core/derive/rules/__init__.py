"""Parsing and consolidation by rules: pure functions that need no model. docs/rules.md says what they cover."""

from remnant_core.derive.rules.derivation import derive, derive_in_turn
from remnant_core.derive.rules.origin import ORIGIN
from remnant_core.derive.rules.parsing import parse
from remnant_core.derive.rules.recurrence import patterns

__all__ = ["ORIGIN", "derive", "derive_in_turn", "parse", "patterns"]
