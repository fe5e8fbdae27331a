"""Flushing is too slow for every write, so Postgres records how far each stream is on disk. A start resumes there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg

from remnant_cli.edge.notices import notice
from remnant_cli.edge.shards import Shards
from remnant_core.postgres.connect import connect
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
_FAILURES = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
_POSTGRES_SECONDS = 3
_RETRY_SECONDS = 0.5


class Durability:
    def __init__(self, shards: Shards, database_url: str | None) -> None:
        self._shards = shards
        self._url = database_url
        self._connection: asyncpg.Connection[asyncpg.Record] | None = None

    async def recover(self, stopped_cleanly: bool) -> None:
        """Fence running embed jobs and set their streams back. Nothing may be served until this is done."""
        while self._url is not None:
            try:
                async with self._postgres() as connection:
                    await connection.execute(_SQL["recover"], self._shards.intact, stopped_cleanly)
                return
            except _FAILURES as error:
                notice("waiting_for_postgres", error=type(error).__name__)
                await asyncio.sleep(_RETRY_SECONDS)

    async def keep_flushing(self, seconds: float) -> None:
        behind = False
        while True:
            await asyncio.sleep(seconds)
            # A job moves its checkpoint after its last write, so one more round follows the last flush.
            if (dirty := self._shards.dirty) or behind:
                behind = await self.flush() or dirty

    async def flush(self) -> bool:
        """Returns whether any checkpoint may still be ahead of its flushed position."""
        # With writes held back, no stream can be rewound and advance again between the reading and the recording.
        async with self._shards.writing:
            try:
                return self._url is not None and await self._flush_and_record()
            except _FAILURES as error:
                notice("flush_not_recorded", error=type(error).__name__)
                return True
            finally:
                self._shards.flush()

    async def _flush_and_record(self) -> bool:
        async with self._postgres() as connection:
            rows = await connection.fetch(_SQL["unflushed"], timeout=_POSTGRES_SECONDS)
            self._shards.flush()
            if rows:
                await connection.execute(_SQL["record_flushed"], *zip(*rows, strict=True), timeout=_POSTGRES_SECONDS)
        return bool(rows)

    @asynccontextmanager
    async def _postgres(self) -> AsyncIterator["asyncpg.Connection[asyncpg.Record]"]:
        if self._connection is None or self._connection.is_closed():
            self._connection = await connect(self._url or "", _POSTGRES_SECONDS)
        try:
            yield self._connection
        except BaseException:
            self._connection.terminate()
            raise
