"""Compare the projections in Postgres with a replay of the log.

The replay goes into temporary tables that hide the real ones. So it locks no stream and leaves no dead rows.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import asyncpg

from remnant_core.log.replay import replay
from remnant_core.logs import describe
from remnant_core.maintenance.difference import Difference
from remnant_core.maintenance.streams import Stream
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
# Each table that a replay writes, and how a row of it is told from others. Callers' names are shown only as a hash.
_KEYS = {
    "writers": "md5((agent_id, user_id, scope)::text)",
    "agent_descriptions": "event_id",
    "episodes": "episode_id",
    "statements": "event_id",
    "provenance": "(event_id, kind, target_id)",
    "facts": "fact_id",
    "conflicts": "conflict_id",
    "mentions": "(item_id, entity_id)",
}
_DAMAGE = (ValueError, LookupError, asyncpg.DataError, asyncpg.IntegrityConstraintViolationError)


async def check_tables(database: Database, streams: Sequence[Stream]) -> list[Difference]:
    found, replayed = [], []
    async with _hiding_tables(database) as (connection, schema):
        for stream in streams:
            try:
                async with connection.transaction():
                    await replay(connection, stream.tenant, stream.id)
                replayed.append(stream.id)
            except _DAMAGE as error:
                found.append(Difference("tables", stream.id, f"the log cannot be replayed: {describe(error)}"))
        for table, key in _KEYS.items():
            rows = _SQL["rows_by_event" if table == "provenance" else "rows"]
            stored, expected = (rows.format(table=f"{place}.{table}", key=key) for place in (schema, "pg_temp"))
            query = _SQL["compare"].format(stored=stored, expected=expected)
            for stream_id, name, fault in await connection.fetch(query, replayed):
                found.append(Difference("tables", stream_id, f"the row {name} of {table} {fault}"))
    return found


@asynccontextmanager
async def _hiding_tables(database: Database) -> AsyncIterator[tuple[Connection, str]]:
    """One snapshot, always rolled back. Also yields the real tables' schema."""
    async with database.connection() as connection:
        transaction = connection.transaction(isolation="repeatable_read")
        await transaction.start()
        try:
            schema = await connection.fetchval(_SQL["schema"])
            for table in _KEYS:
                await connection.execute(_SQL["hide"].format(schema=schema, table=table))
            await connection.execute(_SQL["replan"])
            yield connection, schema
        finally:
            await transaction.rollback()
