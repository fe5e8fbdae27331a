"""Back-pressure: a tenant whose backlog is over its limit adds no more to it until the workers have caught up."""

import asyncio
import time
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from remnant_core.auth.caller import Caller
from remnant_core.errors import BacklogFull
from remnant_core.monitoring.backlog import read_backlog
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings

SQL = load_queries(__file__)
MEASURE_EVERY = timedelta(seconds=1)
_RETRY_SECONDS = 5
# With very many streams waiting a measurement is slow, and is then made less often.
_REST_FACTOR = 10
_SETTINGS = {"live": "REMNANT_MAX_BACKLOG_EVENTS", "bulk": "REMNANT_MAX_BULK_BACKLOG_EVENTS"}


class Pressure:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._limits = {"live": settings.max_backlog_events, "bulk": settings.max_bulk_backlog_events}
        self._full: set[tuple[UUID, str]] = set()

    def admit(self, caller: Caller, lanes: Iterable[str] = ("live",)) -> None:
        """Workers are never refused: their writes are how a backlog ends."""
        if not self._full or caller.lease is not None:
            return
        for lane in lanes:
            if (caller.tenant.id, lane) in self._full:
                raise BacklogFull(
                    f"This tenant has over {self._limits[lane]} {lane} events waiting for the workers, so nothing was "
                    f"written. Wait for Retry-After, add workers, or raise {_SETTINGS[lane]}.",
                    retry_after=_RETRY_SECONDS,
                )

    async def measure(self) -> None:
        started, full = time.monotonic(), set()
        for (tenant_id,) in await self._database.fetch(SQL["suspects"], *self._limits.values()):
            backlog = await read_backlog(self._database, self._settings, tenant_id)
            for lane, limit in self._limits.items():
                if 0 < limit < max(getattr(stage, lane).events for stage in backlog.values()):
                    full.add((tenant_id, lane))
        self._full = full
        await asyncio.sleep(_REST_FACTOR * (time.monotonic() - started))
