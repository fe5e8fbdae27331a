"""The connection pool. It keeps no session state, and turns an outage into `Unavailable`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg
import msgspec

from remnant_core.errors import Contended, Misconfigured, Unavailable
from remnant_core.settings import Settings

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Connection = asyncpg.pool.PoolConnectionProxy

_CONNECT_SECONDS = 3
_WAIT_FOR_POOL_SECONDS = 30
_OUTAGES = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)
_UNAVAILABLE = "Postgres cannot be reached. Try again shortly."


def to_json(value: Any) -> str:
    """An argument for a `json` parameter. Such columns come back as text, for msgspec to decode into a type."""
    return msgspec.json.encode(value).decode()


class Database:
    def __init__(self, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self._pool = pool

    @classmethod
    async def open(cls, url: str, size: int = 2) -> Self:
        """Connections are made when they are first needed."""
        pool = await asyncpg.create_pool(
            url,
            min_size=0,
            max_size=size,
            timeout=_CONNECT_SECONDS,
            reset=_keep_as_is,
            server_settings={"application_name": "remnant"},
        )
        return cls(pool)

    @classmethod
    async def from_settings(cls, settings: Settings) -> Self:
        if settings.database_url is None:
            raise Misconfigured("Set REMNANT_DATABASE_URL, or give --data-dir to use a running `remnant up`.")
        return await cls.open(settings.database_url.get_secret_value(), settings.database_pool_size)

    async def close(self) -> None:
        self._pool.terminate()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        try:
            async with self._pool.acquire(timeout=_WAIT_FOR_POOL_SECONDS) as connection:
                yield connection
        except _OUTAGES as error:
            raise Unavailable(_UNAVAILABLE) from error
        except asyncpg.TransactionRollbackError as error:
            raise Contended("This met another change to the same data, and nothing was written. Try again.") from error
        except asyncpg.InterfaceError as error:
            # asyncpg raises the same class for a connection that died between two statements as for a bad argument.
            if isinstance(error, ValueError):
                raise
            raise Unavailable(_UNAVAILABLE) from error
        except (asyncpg.InvalidAuthorizationSpecificationError, asyncpg.InvalidCatalogNameError) as error:
            raise Misconfigured(f"Postgres refused the connection ({error}). Check REMNANT_DATABASE_URL.") from error

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection, connection.transaction():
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


async def _keep_as_is(_connection: object) -> None:
    """Nothing sets session state, so asyncpg's reset query would only cost a round trip."""
