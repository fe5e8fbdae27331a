"""LangGraph's conditions on values and namespaces."""

import operator
from collections.abc import Mapping
from typing import Any

from langgraph.store.base import MatchCondition

_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def satisfies(value: Any, condition: Any) -> bool:
    if isinstance(condition, Mapping):
        return all(_meets(value, name, operand) for name, operand in condition.items())
    if isinstance(condition, list | tuple):
        return isinstance(value, list) and len(value) == len(condition) and all(map(satisfies, value, condition))
    return bool(value == condition)


def _meets(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) is (name == "$eq")
    if name in _ORDERS:
        try:
            return bool(_ORDERS[name](value, operand))
        except TypeError:  # the field is missing, or of another type
            return False
    if name.startswith("$"):
        raise ValueError(f"Unknown operator {name}. The operators are: $eq, $ne, {', '.join(_ORDERS)}.")
    return isinstance(value, dict) and satisfies(value.get(name), operand)


def equalities(condition: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a condition that the service can apply before it ranks."""
    return {name: wanted for name, wanted in condition.items() if isinstance(wanted, str | int | float)}


def fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    if len(namespace) < (size := len(condition.path)):
        return False
    labels = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True))
