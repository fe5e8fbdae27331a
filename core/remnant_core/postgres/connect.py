"""One connection, to Postgres itself or to a pooler in front of it. No setting says which: the server shows it."""

from typing import TYPE_CHECKING, TypeAlias

import asyncpg

if TYPE_CHECKING:
    Session: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Session = asyncpg.Connection

CONNECT_SECONDS = 3
# A pooler greets with a process id of its own invention, so this finds no row and sets nothing behind one.
# Compiling a query takes longer than any of Remnant's takes to run.
_IF_DIRECT = "SELECT set_config('jit', 'off', false) WHERE pg_backend_pid() = {pid:d}"


async def connect(url: str, seconds: float = CONNECT_SECONDS) -> Session:
    """Behind a pooler the next transaction may get another server, so no prepared statement is kept there."""
    session = await open_session(url, seconds, keep_statements=True)
    try:
        if await session.execute(_IF_DIRECT.format(pid=session.get_server_pid()), timeout=seconds) == "SELECT 1":
            return session
    except BaseException:
        session.terminate()
        raise
    session.terminate()
    return await open_session(url, seconds, keep_statements=False)


async def open_session(url: str, seconds: float, *, keep_statements: bool) -> Session:
    return await asyncpg.connect(
        url,
        timeout=seconds,
        statement_cache_size=100 if keep_statements else 0,
        server_settings={"application_name": "remnant"},
    )
