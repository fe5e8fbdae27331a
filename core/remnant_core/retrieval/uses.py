"""How often each episode was returned. Counts gather in memory and are written in batches, off the read path."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from uuid import UUID

import structlog

from remnant_core import logs
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_FLUSH_SECONDS = 1


class UseCounter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counts: Counter[UUID] = Counter()
        self._timer: asyncio.Task[None] | None = None

    def count(self, episode_ids: Iterable[UUID]) -> None:
        self._counts.update(episode_ids)
        if self._counts and self._timer is None:
            self._timer = asyncio.create_task(self._flush_soon())

    async def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        await self._flush()

    async def _flush_soon(self) -> None:
        while self._counts:
            await asyncio.sleep(_FLUSH_SECONDS)
            await self._flush()
        self._timer = None

    async def _flush(self) -> None:
        counts, self._counts = self._counts, Counter()
        try:
            if counts:
                await self._database.execute(SQL["add"], list(counts), list(counts.values()))
        except Exception as error:
            structlog.get_logger().warning("use counts dropped", episodes=len(counts), error=logs.describe(error))


async def load_uses(database: Database, episode_ids: Iterable[UUID]) -> dict[UUID, int]:
    return {row[0]: row[1] for row in await database.fetch(SQL["load"], list(episode_ids))}
