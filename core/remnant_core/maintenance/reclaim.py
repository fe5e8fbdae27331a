"""Rid Postgres's files of erased bytes: dead rows, the planner's samples and the write-ahead log."""

import asyncio
from collections.abc import Callable

import asyncpg

from remnant_core.errors import Unavailable
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
_WAIT_FOR_READERS_SECONDS = 60


async def tables_to_rewrite(database: Database) -> list[str]:
    return [name for (name,) in await database.fetch(_SQL["tables"])]


async def reclaim_postgres(database: Database, tables: list[str], advance: Callable[[int], None]) -> list[str]:
    """Returns what it could not reclaim, each with the reason."""
    left = []
    # Analysing a table that is now empty would keep its old samples.
    if not (forgotten := await _allowed(database, _SQL["forget_samples"], tables)):
        left.append("The planner's samples of column values: clearing them needs a superuser.")
    await _outlast_readers(database)
    for table in [*tables, *(["pg_catalog.pg_statistic"] if forgotten else [])]:
        before = await database.fetchval(_SQL["file"], table)
        await database.execute(_SQL["rewrite"].format(table=table))
        # Postgres only warns when it passes a table over.
        if await database.fetchval(_SQL["file"], table) == before:
            left.append(f"Dead rows of {table}: rewriting it needs its owner.")
        advance(int(table in tables))
    if not (await _allowed(database, _SQL["switch_wal"]) and await _allowed(database, "CHECKPOINT")):
        left.append("The write-ahead log: this role may not call pg_switch_wal() and CHECKPOINT.")
    elif keepers := await database.fetchval(_SQL["wal_keepers"]):
        left.append(f"Old files of the write-ahead log, which this server keeps or reuses: {', '.join(keepers)}.")
    return left


async def _allowed(database: Database, query: str, *arguments: object) -> bool:
    try:
        await database.execute(query, *arguments)
    except asyncpg.InsufficientPrivilegeError:
        return False
    return True


async def _outlast_readers(database: Database) -> None:
    """A rewrite copies every dead row that an open transaction might still see."""
    now = await database.fetchval(_SQL["transaction_id"])
    for _ in range(_WAIT_FOR_READERS_SECONDS * 10):
        if (process := await database.fetchval(_SQL["older_reader"], now)) is None:
            return
        await asyncio.sleep(0.1)
    raise Unavailable(
        f"Postgres's process {process} has a transaction open that can still see erased rows. Try again when it ends."
    )
