"""Which memories a retrieval may choose from, and how far the vector store is behind on them."""

import asyncio
import time
from datetime import datetime
from uuid import UUID

import asyncpg
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from remnant_core.auth.caller import Caller
from remnant_core.errors import Forbidden, Invalid
from remnant_core.fields import check_metadata
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.retrieval.decay import DecayPolicy
from remnant_core.retrieval.requests import RetrieveRequest, listed
from remnant_core.scopes import Address

SQL = load_queries(__file__)
_POLICY = msgspec.json.Decoder(DecayPolicy | None)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.004, 0.025


class Lag(Struct, frozen=True):
    """Positions of one lane of a stream that the embed stage has not passed."""

    stream_id: UUID
    bulk: bool
    done: int
    target: int


class Reach(Struct, kw_only=True, frozen=True):
    caller: Caller
    request: RetrieveRequest
    audiences: list[UUID]  # of those streams alone that hold anything
    streams: list[UUID]
    lags: list[Lag]
    decay: DecayPolicy | None
    clock: datetime  # Postgres's, which also stamps the facts

    @property
    def moment(self) -> datetime:
        """When a fact must hold to be current. The request's `now` has no say in that."""
        return self.request.as_of or min(self.clock, self.request.known_at or self.clock)

    @property
    def now(self) -> datetime:
        """What ages are measured to."""
        return self.request.now or self.moment

    @property
    def until(self) -> datetime | None:
        return min(filter(None, (self.request.until, self.request.as_of)), default=None)


async def find_reach(database: Database, caller: Caller, request: RetrieveRequest) -> Reach:
    """Waits up to `wait_ms` for the live writes that were there at the start. Later ones do not prolong the wait."""
    deadline = time.monotonic() + request.wait_ms / 1000
    _check(caller, request)
    address = caller.address(request)
    stream_of = await _audiences(database, caller, request, address)
    arguments = (caller.tenant.id, address.agent_id, list(set(stream_of.values())))
    rows = await database.fetch(SQL["state"], *arguments)
    targets = {row["stream_id"]: row["live_target"] for row in rows if row["stream_id"]}
    pause = _FIRST_PAUSE
    while any(_awaited(row, targets) for row in rows) and (left := deadline - time.monotonic()) > 0:
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 1.3, _LONGEST_PAUSE)
        rows = await database.fetch(SQL["state"], *arguments)
    return Reach(
        caller=caller,
        request=request,
        audiences=[audience for audience, stream in stream_of.items() if stream in targets],
        streams=list(targets),
        lags=[
            Lag(row["stream_id"], lane == "bulk", row[f"{lane}_done"], row[f"{lane}_target"])
            for row in rows
            for lane in ("live", "bulk")
            if row["stream_id"] and row[f"{lane}_done"] < row[f"{lane}_target"]
        ],
        decay=request.decay or _POLICY.decode(rows[0]["decay"] or "null"),
        clock=rows[0]["clock"],
    )


def _check(caller: Caller, request: RetrieveRequest) -> None:
    check_metadata(request.filters.metadata or {})
    if request.all_users and caller.user_id is not None:
        raise Forbidden("This key is bound to a user, so it cannot ask for all_users.")
    if request.since and request.until and request.since > request.until:
        raise Invalid("The field since must not be later than until.")


def _awaited(row: asyncpg.Record, targets: dict[UUID, int]) -> bool:
    """There is no use in waiting for a stage that is failing."""
    return row["stream_id"] in targets and row["live_done"] < targets[row["stream_id"]] and not row["attempts"]


async def _audiences(database: Database, caller: Caller, request: RetrieveRequest, own: Address) -> dict[UUID, UUID]:
    """Each audience that the request belongs to, and its stream."""
    places = [(own, scope) for scope in own.scopes()]
    if request.all_users:
        users = await database.fetch(SQL["users"], caller.tenant.id, own.agent_id)
        places += [(replace(own, user_id=row[0]), scope) for row in users for scope in own.scopes() if scope.personal]
    wanted = listed(request.filters.scope)
    return {
        caller.tenant.audience_id(address, scope): caller.tenant.stream_id(address, scope)
        for address, scope in places
        if wanted is None or scope in wanted
    }
