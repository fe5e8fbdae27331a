"""Counters and histograms. Each process adds its own to totals in Postgres, so that any API can report them all."""

import asyncio
from bisect import bisect_left
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from uuid import UUID

import msgspec

from remnant_core.chores import in_background
from remnant_core.errors import RemnantError
from remnant_core.postgres.database import Database, to_json
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
EVERYONE = UUID(int=0)
_PERIOD = timedelta(seconds=2)
_LAST_FLUSH_SECONDS = 1
_unsaved: defaultdict[tuple[UUID | None, str, tuple[tuple[str, str], ...]], float] = defaultdict(float)


class Counter(msgspec.Struct, frozen=True):
    name: str
    meaning: str

    def add(self, tenant_id: UUID | None, amount: float = 1, **labels: str) -> None:
        if amount:
            _unsaved[tenant_id, self.name, tuple(labels.items())] += amount


class Histogram(msgspec.Struct, frozen=True):
    name: str
    meaning: str
    bounds: tuple[float, ...]

    def observe(self, tenant_id: UUID | None, seconds: float, **labels: str) -> None:
        """Counts it in its own bucket alone. They are made cumulative when they are read."""
        place, pairs = bisect_left(self.bounds, seconds), tuple(labels.items())
        bound = str(self.bounds[place]) if place < len(self.bounds) else "inf"
        _unsaved[tenant_id, self.name, (*pairs, ("le", bound))] += 1
        _unsaved[tenant_id, self.name, pairs] += seconds


class Total(msgspec.Struct, frozen=True):
    name: str
    labels: dict[str, str]
    value: float


REQUESTS = Counter("http_requests", "Requests answered, without probes and scrapes.")
THROTTLED = Counter("throttled_requests", "Requests refused with 429.")
JOBS = Counter("jobs", "Jobs, by how they ended.")
PROCESSED = Counter("events_processed", "Events that a stage has moved past.")
FAILURES = Counter("event_failures", "Tries at an event that failed, outages aside.")
REQUEST_SECONDS = Histogram(
    "http_request_duration_seconds",
    "Time to answer a request.",
    (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
)
JOB_SECONDS = Histogram(
    "job_duration_seconds", "Time that a job took.", (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
)


async def flush(database: Database) -> None:
    """What cannot be saved is kept, so the errors of an outage of Postgres are counted once it is back."""
    taken = dict(_unsaved)
    if not taken:
        return
    _unsaved.clear()
    rows = [(tenant_id, name, to_json(dict(labels)), value) for (tenant_id, name, labels), value in taken.items()]
    try:
        await database.execute(SQL["add"], EVERYONE, *zip(*rows, strict=True))
    except BaseException:
        for key, value in taken.items():
            _unsaved[key] += value
        raise


@asynccontextmanager
async def saving_counters(database: Database) -> AsyncIterator[None]:
    try:
        async with in_background(_PERIOD, lambda: flush(database), "counters"):
            yield
    finally:
        with suppress(RemnantError, TimeoutError):
            await asyncio.wait_for(flush(database), _LAST_FLUSH_SECONDS)


async def read_totals(database: Database, tenant_id: UUID | None) -> list[Total]:
    rows = await database.fetch(SQL["read"], tenant_id or EVERYONE)
    return [Total(name, msgspec.json.decode(labels), value) for name, labels, value in rows]
