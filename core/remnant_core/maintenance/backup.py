"""Copy Postgres to a file and back. Unlike pg_dump this needs no program, and no match of Postgres's versions."""

from collections.abc import Callable
from typing import BinaryIO

import asyncpg

from remnant_core.errors import Conflicting, Misconfigured
from remnant_core.maintenance.archive import Header, Reader, Writer, damaged
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.migrate import applied_versions, apply_migrations, own_tables
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
# Who was running or signed in at the time of a backup is not so after a restore.
_PASSING = {"workers", "sign_ins"}


async def back_up(database: Database, file: BinaryIO) -> Header:
    async with database.connection() as connection:
        if not await applied_versions(connection):
            raise Misconfigured("This database holds no Remnant. Check REMNANT_DATABASE_URL or --data-dir.")
        names = ", ".join(await _tables(connection))
    async with database.snapshot() as connection:
        # Before the first read, which takes the snapshot: a table that is truncated later would look empty in it.
        await connection.execute(_SQL["lock"].format(tables=names, mode="ACCESS SHARE"))
        taken_at = await connection.fetchval("SELECT now()")
        header = Header(taken_at, await applied_versions(connection), await _tables(connection))
        writer = Writer(file, header)
        for table, columns in header.tables.items():
            await connection.copy_from_table(table, columns=columns, output=writer.write, format="binary")
            writer.end_table()
        writer.close()
    return header


async def restore(database: Database, reader: Reader, advance: Callable[[int], None]) -> None:
    """All or nothing. The rows go into the schema that they came from, and later migrations then run on them."""
    header = reader.header
    async with database.transaction() as connection:
        if await applied_versions(connection):
            await _clear(connection, header)
        await apply_migrations(connection, only=header.migrations)
        if (tables := await _tables(connection)) != header.tables:
            raise damaged()
        for table, columns in tables.items():
            try:
                await connection.copy_to_table(table, columns=columns, source=reader.table(), format="binary")
            except (asyncpg.DataError, asyncpg.IntegrityConstraintViolationError, asyncpg.ProtocolViolationError):
                raise damaged() from None
            advance(1)
        reader.check_end()
        await apply_migrations(connection)
        await connection.execute(_SQL["release_leases"])
        await connection.execute(_SQL["analyze"].format(tables=", ".join(tables)))


async def _clear(connection: Connection, header: Header) -> None:
    await connection.execute(_SQL["lock"].format(tables="tenants", mode="EXCLUSIVE"))
    if await connection.fetchval(_SQL["in_use"]):
        raise Conflicting("This database is in use: it has tenants. Restore into a new database or data folder.")
    if not set(await applied_versions(connection)) <= set(header.migrations):
        raise Conflicting("The backup is older than this database's schema. Restore it before `remnant migrate` runs.")
    others = (await _tables(connection)).keys() - {"events"}
    await connection.execute(_SQL["forget_installation"].format(tables=", ".join(others)))


async def _tables(connection: Connection) -> dict[str, list[str]]:
    rows = await connection.fetch(_SQL["columns"], [name for name in own_tables() if name not in _PASSING])
    return {row[0]: row[1] for row in rows}
