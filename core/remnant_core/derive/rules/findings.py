"""What a frame makes of a clause, before it is given its quote and its time."""

from collections.abc import Iterable

from msgspec import Struct

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.facts.model import FactType


class Finding(Struct, frozen=True):
    """A fact, and what it ends. With no claim of its own, only an ending."""

    claim: Claim | None = None
    text: str = ""
    kind: FactType = FactType.FACTUAL
    one: bool = False
    ends: tuple[Claim, ...] = ()
    importance: float = 0.6


def stated(
    who: Referent,
    predicate: str,
    value: str,
    text: str,
    kind: FactType = FactType.FACTUAL,
    *,
    one: bool = False,
    ends: Iterable[Claim] = (),
    importance: float = 0.6,
) -> Finding:
    """Of "a friend" nothing is single-valued and nothing is ended, since the next friend may be another."""
    ended = tuple(ends) if who.sole else ()
    if one and (alias := _alias(who)):
        ended += (Claim(alias, predicate),)
    return Finding(Claim(who.key, predicate, value), text, kind, one and who.sole, ended, importance)


def ended(who: Referent, predicates: Iterable[str], value: str | None = None) -> Finding:
    subjects = [key for key in (who.key, _alias(who)) if key and (who.sole or value)]
    return Finding(ends=tuple(Claim(key, predicate, value) for predicate in predicates for key in subjects))


def _alias(who: Referent) -> str:
    """What was said of "my sister" before she had a name is about "my sister Ana" too."""
    return f"{who.owner.key}'s {' '.join(who.noun)}" if who.name and who.owned and who.owner else ""
