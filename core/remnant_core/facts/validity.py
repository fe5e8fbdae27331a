"""What a fact's dates mean at a given moment. Nothing is written when a fact lapses."""

from datetime import datetime

from msgspec.structs import replace

from remnant_core.facts.model import Fact, Status

_SET_ASIDE = frozenset({Status.ARCHIVED, Status.REVIEW})


def ends_at(fact: Fact) -> datetime | None:
    until, expiry = fact.valid_until, fact.expires_at
    return min(until, expiry) if until and expiry else until or expiry


def is_standing(fact: Fact) -> bool:
    return fact.status not in _SET_ASIDE


def holds(fact: Fact, moment: datetime) -> bool:
    end = ends_at(fact)
    return is_standing(fact) and fact.valid_from <= moment and (end is None or moment < end)


def as_read(fact: Fact, now: datetime) -> Fact:
    """Set `status` and `active` by the clock, on a fact as the fold gave it."""
    status, end = fact.status, ends_at(fact)
    if is_standing(fact):
        over = end is not None and (end <= now or end <= fact.valid_from)
        if not over:
            status = Status.ACTIVE
        elif status is Status.ACTIVE or end != fact.valid_until:
            status = Status.EXPIRED
    return replace(fact, status=status, active=holds(fact, now))
