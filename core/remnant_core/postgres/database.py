"""The connection pool. It relies on no session state, and turns an outage into `Unavailable`."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg
import msgspec

from remnant_core.errors import Contended, Misconfigured, Unavailable
from remnant_core.postgres.watchdog import Watchdog
from remnant_core.settings import Settings

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Connection = asyncpg.pool.PoolConnectionProxy

_WAIT_FOR_POOL_SECONDS = 30
_IDLE_SECONDS = 300
# A process that is paused, or whose machine vanishes, would otherwise keep its streams locked for hours.
_LIMIT_IDLING = "SET LOCAL idle_in_transaction_session_timeout = '30s'"
_LIMIT_WAITING = "SET LOCAL lock_timeout = '250ms'"
_OUTAGES = (
    OSError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.InternalClientError,  # a statement that is sent between the server's last words and its hanging up
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)
_POOLER_REFUSAL = re.compile("authentication failed|no such (database|user)")
_UNAVAILABLE = "Postgres cannot be reached. Try again shortly."


def to_json(value: Any) -> str:
    """An argument for a `json` parameter. Such columns come back as text, for msgspec to decode into a type."""
    return msgspec.json.encode(value).decode()


class Database:
    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]", watchdog: Watchdog) -> None:
        self._pool = pool
        self._watchdog = watchdog

    @classmethod
    async def open(cls, url: str, size: int = 2, idle_seconds: float = _IDLE_SECONDS) -> Self:
        """Connections are made when they are first needed."""
        watchdog = Watchdog(url)
        pool = await asyncpg.create_pool(
            min_size=0,
            max_size=size,
            max_inactive_connection_lifetime=idle_seconds,
            connect=watchdog.connect,
            reset=_keep_as_is,
        )
        return cls(pool, watchdog)

    @classmethod
    async def from_settings(cls, settings: Settings, idle_seconds: float = _IDLE_SECONDS) -> Self:
        if settings.database_url is None:
            raise Misconfigured("Set REMNANT_DATABASE_URL, or give --data-dir to use a running `remnant up`.")
        return await cls.open(settings.database_url.get_secret_value(), settings.database_pool_size, idle_seconds)

    async def close(self) -> None:
        self._watchdog.stop()
        self._pool.terminate()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        if self._watchdog.hung:
            raise Unavailable(_UNAVAILABLE)
        self._watchdog.waiting += 1
        try:
            # Given the time limit itself, the pool would start a task for each call.
            async with asyncio.timeout(_WAIT_FOR_POOL_SECONDS):
                connection = await self._pool.acquire()
            try:
                yield connection
            finally:
                await self._pool.release(connection, timeout=_WAIT_FOR_POOL_SECONDS)
            self._watchdog.heard = True
        except _OUTAGES as error:
            # PgBouncer turns a wrong password or database away with the code of a broken connection.
            if isinstance(error, asyncpg.ProtocolViolationError) and _POOLER_REFUSAL.search(str(error)):
                raise _refused(error) from error
            raise Unavailable(_UNAVAILABLE) from error
        except asyncpg.ReadOnlySQLTransactionError as error:
            # After a failover the URL leads to the new primary, while open connections stay with the old one.
            await self._pool.expire_connections()
            raise Unavailable("Postgres is read-only. If that lasts, check REMNANT_DATABASE_URL.") from error
        except asyncpg.TransactionRollbackError as error:
            raise Contended("This met another change to the same data, and nothing was written. Try again.") from error
        except asyncpg.InterfaceError as error:
            # asyncpg raises the same class for a connection that died between two statements as for a bad argument.
            if isinstance(error, ValueError):
                raise
            raise Unavailable(_UNAVAILABLE) from error
        except (asyncpg.InvalidAuthorizationSpecificationError, asyncpg.InvalidCatalogNameError) as error:
            raise _refused(error) from error
        finally:
            self._watchdog.waiting -= 1

    @asynccontextmanager
    async def transaction(self, *, patient: bool = True) -> AsyncIterator[Connection]:
        """Unless it is patient, a lock that stays taken raises asyncpg's `LockNotAvailableError`."""
        async with self.connection() as connection, connection.transaction():
            await connection.execute(_LIMIT_IDLING if patient else f"{_LIMIT_IDLING}; {_LIMIT_WAITING}")
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        """Several reads that see one state."""
        async with self.connection() as connection, connection.transaction(isolation="repeatable_read", readonly=True):
            yield connection

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        async with self.connection() as connection:
            return await connection.fetch(query, *arguments)

    async def fetchval(self, query: str, *arguments: object) -> Any:
        async with self.connection() as connection:
            return await connection.fetchval(query, *arguments)

    async def execute(self, query: str, *arguments: object) -> None:
        async with self.connection() as connection:
            await connection.execute(query, *arguments)


def _refused(error: Exception) -> Misconfigured:
    return Misconfigured(f"Postgres refused the connection ({error}). Check REMNANT_DATABASE_URL.")


async def _keep_as_is(_connection: object) -> None:
    """Callers set no session state, so asyncpg's reset query would only cost a round trip."""
