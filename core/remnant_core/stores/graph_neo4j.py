"""The graph in Neo4j: `(:Remnant {id, stream})` nodes, joined by relationships named for the edge types."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from uuid import UUID

from neo4j import AsyncGraphDatabase, AsyncSession, NotificationMinimumSeverity
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Forbidden, Neo4jError, TransientError
from pydantic import SecretStr
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.stores.graph import Edge, EdgeType

Result = TypeVar("Result")

_, *_pieces = re.split(r"^// name: (\w+)\n", Path(__file__).with_suffix(".cypher").read_text("utf-8"), flags=re.M)
CYPHER = {name: query.strip().removesuffix(";") for name, query in zip(_pieces[::2], _pieces[1::2], strict=True)}

_CONNECT_SECONDS = 3
_IDLE_SECONDS = 60  # load balancers drop idle connections, so an older one is tested before it is used
_REQUEST_SECONDS = 3  # for reads that a caller is waiting on
_NODES_A_SECOND = 200  # a large read gets longer, so that its time-out is not taken for an outage
_WORK_SECONDS = 60
_REST_SECONDS = 2  # after a time-out, callers' reads fail at once for this long
_ATTEMPTS = 8
_NO_LIMIT = 2**31 - 1
_TYPES = {kind.name: kind for kind in EdgeType}
# What a transaction sees when another one deletes a node as bare just as this one uses it.
_LOST_RACE = {"Neo.ClientError.Statement.EntityNotFound", "Neo.ClientError.Schema.ConstraintValidationFailed"}
# IF NOT EXISTS does not see what another process is making at that moment.
_SCHEMA_RULES = ("EquivalentSchemaRule", "Constraint", "ConstraintWithName", "Index", "IndexWithName")
_LOST_RACE |= {f"Neo.ClientError.Schema.{rule}AlreadyExists" for rule in _SCHEMA_RULES}
_BAD_URL = "REMNANT_NEO4J_URL must look like bolt://host:7687 or neo4j+s://host."
_UNAVAILABLE = "Neo4j cannot be reached. Try again shortly."


class Neo4jGraph:
    def __init__(self, url: str, user: str, password: SecretStr | None, database: str) -> None:
        if not url.startswith(("bolt", "neo4j")):
            raise Misconfigured(_BAD_URL)
        try:
            self._driver = AsyncGraphDatabase.driver(
                url,
                auth=(user, password.get_secret_value()) if password else None,
                connection_timeout=_CONNECT_SECONDS,
                liveness_check_timeout=_IDLE_SECONDS,
                notifications_min_severity=NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError) as error:
            raise Misconfigured(_BAD_URL) from error
        self._database = database
        self._resting_until = 0.0
        self._warmed = False

    async def prepare(self) -> str:
        store_id = await self._do(_prepare, _WORK_SECONDS)
        if not self._warmed:
            # A new server takes seconds to plan its first queries, which is longer than a caller is kept waiting.
            for query in (_chains(2), CYPHER["rare_mentions"], CYPHER["touching"]):
                await self._read(query, _WORK_SECONDS, nodes=[store_id], types=list(_TYPES), limit=1, most=1)
            self._warmed = True
        return f"neo4j:{store_id}"

    async def replace(self, stream_id: UUID, outgoing: Mapping[UUID, Collection[Edge]]) -> None:
        while outgoing and not await self._do(lambda session: _replace(session, stream_id, outgoing), _WORK_SECONDS):
            await self.prepare()

    async def touching(self, nodes: Collection[UUID], types: Collection[EdgeType], limit: int | None) -> list[Edge]:
        query, names = CYPHER["touching"], [kind.name for kind in types]
        if limit is not None or not nodes:
            return await self._edges_for_caller(query, nodes, types=names, limit=limit)
        return _edges((await self._read(query, _WORK_SECONDS, nodes=_ids(nodes), types=names, limit=_NO_LIMIT))[0][0])

    async def around(self, episodes: Collection[UUID], steps: int, items: Collection[UUID], most: int) -> list[Edge]:
        chains, mentions = await asyncio.gather(
            self._edges_for_caller(_chains(steps), episodes if steps > 0 else ()),
            self._edges_for_caller(CYPHER["rare_mentions"], items, most=most),
        )
        return chains + mentions

    async def stream_edges(self, stream_id: UUID) -> list[Edge]:
        return _edges(await self._read(CYPHER["stream_edges"], _WORK_SECONDS, stream=str(stream_id)))

    async def ping(self) -> None:
        await self._read(CYPHER["ping"], _REQUEST_SECONDS)

    async def close(self) -> None:
        await self._driver.close()

    async def _edges_for_caller(self, query: str, nodes: Collection[UUID], **arguments: object) -> list[Edge]:
        if not nodes:
            return []
        if time.monotonic() < self._resting_until:
            raise Unavailable(_UNAVAILABLE)
        seconds = _REQUEST_SECONDS + len(nodes) / _NODES_A_SECOND
        return _edges((await self._read(query, seconds, nodes=_ids(nodes), **arguments))[0][0])

    async def _read(self, query: str, seconds: float, /, **arguments: object) -> list[list[Any]]:
        return await self._do(lambda session: _values(session, query, arguments), seconds)

    async def _do(self, work: Callable[[AsyncSession], Awaitable[Result]], seconds: float) -> Result:
        """The driver's own retries wait a second or more and cover outages, which should be reported at once."""

        async def attempt() -> Result:
            # Sessions are for writing by default, so in a cluster reads go to the leader and see every write.
            async with self._driver.session(database=self._database, disable_auto_commit_retries=True) as session:
                return await work(session)

        retrying = AsyncRetrying(
            retry=retry_if_exception(_lost_race),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_random_exponential(multiplier=0.02, max=1),
            reraise=True,
        )
        try:
            async with asyncio.timeout(seconds):
                return await retrying(attempt)
        except TimeoutError as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise Unavailable(_UNAVAILABLE) from error
        except (DriverError, OSError) as error:
            raise Unavailable(_UNAVAILABLE) from error
        except Neo4jError as error:
            # Wrong settings are no fault of the work at hand, which must wait for them as for any outage.
            if isinstance(error, AuthError | Forbidden) or ".Security." in error.code:
                raise Unavailable(
                    "Neo4j refused access. Check REMNANT_NEO4J_USER and REMNANT_NEO4J_PASSWORD."
                ) from error
            if error.code.endswith(".DatabaseNotFound"):
                raise Unavailable("Neo4j has no such database. Check REMNANT_NEO4J_DATABASE.") from error
            if isinstance(error, TransientError) or error.is_retryable() or _lost_race(error):
                raise Unavailable(_UNAVAILABLE) from error
            raise


def _lost_race(error: BaseException) -> bool:
    return isinstance(error, Neo4jError) and (error.code in _LOST_RACE or ".TransientError.Transaction." in error.code)


async def _values(session: AsyncSession, query: str, arguments: dict[str, Any] | None = None) -> list[list[Any]]:
    return await (await session.run(query, arguments)).values()


async def _prepare(session: AsyncSession) -> str:
    """The marker is written last, so a store that has it has the schema too."""
    if not (rows := await _values(session, CYPHER["store_id"])):
        for name in ("unique_nodes", "unique_store", "index_streams", "mark_store"):
            rows = await _values(session, CYPHER[name])
    return str(rows[0][0])


async def _replace(session: AsyncSession, stream_id: UUID, outgoing: Mapping[UUID, Collection[Edge]]) -> bool:
    """False, with nothing written, when the store is not prepared."""
    async with await session.begin_transaction() as transaction:
        locked = await (await transaction.run(CYPHER["lock"], nodes=_ids(outgoing), stream=str(stream_id))).values()
        if not locked:
            return False
        old = set(_edges((source, *rest) for source, leaving in locked for rest in leaving))
        new = {edge for leaving in outgoing.values() for edge in leaving}
        for name, edges in (("add", new - old), ("drop", old - new)):
            if edges:
                await transaction.run(CYPHER[name], edges=_rows(edges))
        in_use = {node for edge in new for node in (edge.source, edge.target)}
        if maybe_bare := (outgoing.keys() | {edge.target for edge in old}) - in_use:
            for name in ("lock_bare", "prune"):
                await transaction.run(CYPHER[name], nodes=_ids(maybe_bare))
        return True


def _chains(steps: int) -> str:
    return CYPHER["chains"].replace("STEPS", f"{steps:d}")


def _ids(nodes: Iterable[UUID]) -> list[str]:
    """Sorted, so that transactions take their locks in one order."""
    return sorted(map(str, nodes))


def _rows(edges: Iterable[Edge]) -> list[list[str]]:
    return [[str(source), kind.name, str(target)] for source, kind, target in sorted(edges, key=lambda e: e.target)]


def _edges(rows: Iterable[Sequence[str]]) -> list[Edge]:
    """Relationships that an operator added by hand are passed over."""
    return [Edge(UUID(source), _TYPES[kind], UUID(target)) for source, kind, target in rows if kind in _TYPES]
