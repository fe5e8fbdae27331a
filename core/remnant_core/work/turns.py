"""Whose turn it is. Each worker keeps its own place in the round, so fairness needs no shared counter."""

from typing import NamedTuple
from uuid import UUID, uuid4

# Under endless live work, backfills, retries and sweeps still get one job in this many.
_BACKFILL_EVERY = 8


class Lane(NamedTuple):
    backfill: bool
    after: UUID  # the tenant that was served last. The next in the order of ids has the turn


class Turns:
    def __init__(self) -> None:
        self._after = {False: uuid4(), True: uuid4()}
        self._live_in_a_row = 0

    def lanes(self, *, backfill: bool) -> list[Lane]:
        """Where to look for work, in order."""
        live, bulk = Lane(False, self._after[False]), Lane(True, self._after[True])
        if not backfill:
            return [live]
        return [bulk, live] if self._live_in_a_row == _BACKFILL_EVERY - 1 else [live, bulk]

    def served(self, tenant_id: UUID, *, backfill: bool) -> None:
        self._after[backfill] = tenant_id
        self._live_in_a_row = 0 if backfill else (self._live_in_a_row + 1) % _BACKFILL_EVERY
