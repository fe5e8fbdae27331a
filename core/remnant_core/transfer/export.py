"""Write a tenant's log out, or one writer's part of it. No connection is held while the reader takes its time."""

from collections.abc import AsyncIterator, Sequence
from uuid import UUID

import asyncpg
import msgspec

from remnant_core.agents.describe import Described
from remnant_core.auth.caller import Caller
from remnant_core.episodes.payloads import Parsed, Written
from remnant_core.errors import Unavailable
from remnant_core.facts.projection import BODY, History, load_histories
from remnant_core.facts.statements import Assertion, Body, Retraction, of_kind
from remnant_core.fields import Id, Request
from remnant_core.log.events import FACT_EVENTS, Event, EventType
from remnant_core.log.read import to_event
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.scopes import Address
from remnant_core.transfer import lines
from remnant_core.transfer.lines import ErasedIds, EventLine, Marked, Wording

SQL = load_queries(__file__)
_EVENTS_AT_ONCE = 200
_ERASED_AT_ONCE, _ERASED_A_LINE = 100_000, 500


class ExportQuery(Request, kw_only=True, frozen=True):
    agent_id: Id | None = None
    user_id: Id | None = None

    def covers(self, address: Address) -> bool:
        """A decision about others' facts has empty ids, and goes with the facts."""
        return all(
            wanted is None or given in (wanted, "")
            for wanted, given in ((self.agent_id, address.agent_id), (self.user_id, address.user_id))
        )


async def check_not_rebuilding(database: Database, caller: Caller) -> None:
    """Export and import both look things up in the projections."""
    if await database.fetchval(SQL["rebuilding"], caller.tenant.id):
        raise Unavailable("This tenant's tables are being rebuilt. Try again when `remnant rebuild` has finished.")


async def export(database: Database, caller: Caller, query: ExportQuery) -> AsyncIterator[bytes]:
    """Refuses at once or not at all, so that an error can still be an answer of its own."""
    caller.check_binding(query.agent_id, query.user_id)
    query = ExportQuery(agent_id=query.agent_id or caller.agent_id, user_id=query.user_id or caller.user_id)
    await check_not_rebuilding(database, caller)
    streams = await database.fetchval(SQL["streams"], caller.tenant.id, query.agent_id, query.user_id)
    return _chunks(database, caller, query, streams or b"")


async def _chunks(database: Database, caller: Caller, query: ExportQuery, streams: bytes) -> AsyncIterator[bytes]:
    yield lines.FIRST_LINE
    # What was erased has lost its writer's name, so only a whole tenant's export can list it.
    after = UUID(int=0)
    while query == ExportQuery() and (
        erased := await database.fetchval(SQL["erased"], caller.tenant.id, after, _ERASED_AT_ONCE)
    ):
        for start in range(0, len(erased), _ERASED_A_LINE):
            yield lines.encode(ErasedIds("erased_ids", erased[start : start + _ERASED_A_LINE]))
        after = erased[-1]
    for start in range(0, len(streams), 16):
        stream_id, position, more = UUID(bytes=streams[start : start + 16]), 0, True
        # A short page ends at a commit, so no write is exported in part.
        while more:
            async with database.snapshot() as connection:
                rows = await connection.fetch(SQL["page"], stream_id, position, _EVENTS_AT_ONCE)
                found = await _event_lines(connection, query, rows)
            if found:
                yield b"".join(map(lines.encode, found))
            if more := len(rows) == _EVENTS_AT_ONCE:
                position = rows[-1]["position"]
    yield lines.LAST_LINE


async def _event_lines(connection: Connection, query: ExportQuery, rows: Sequence[asyncpg.Record]) -> list[EventLine]:
    events = [to_event(row).as_first_recorded() for row in rows]
    bodies = {
        event.event_id: BODY.decode(row["body"])
        for event, row in zip(events, rows, strict=True)
        if event.type in FACT_EVENTS and row["body"] is not None
    }
    histories = await load_histories(
        connection, {body.filed.slot_id for body in bodies.values() if not isinstance(body, Assertion)}
    )
    named = [key for event in events if event.type not in FACT_EVENTS for key in (*event.items, *event.data.sealed)]
    episodes = set(await connection.fetchval(SQL["episodes"], named, query.agent_id, query.user_id) if named else ())
    found = []
    for event, row in zip(events, rows, strict=True):
        if event.event_id in bodies:
            line = _statement_line(event, bodies[event.event_id], query, histories)
        elif row["body"] is not None:
            line = _payload_line(event, row, query, episodes)
        else:
            line = _mark_line(event, episodes)
        if line is not None:
            found.append(line)
    return found


def _line(event: Event, payload: msgspec.Struct, kind: str | None = None) -> EventLine:
    return EventLine(
        type=kind or event.type, id=event.event_id, recorded_at=event.recorded_at, payload=lines.portable(payload)
    )


def _payload_line(event: Event, row: asyncpg.Record, query: ExportQuery, episodes: set[UUID]) -> EventLine | None:
    match payload := msgspec.json.decode(row["body"], type=lines.PAYLOADS[event.type]):
        case Described(agent_id=agent_id) if query.user_id is None and query.agent_id in (None, agent_id):
            return _line(event, payload)
        case Written(address=address) if query.covers(address):
            return msgspec.structs.replace(_line(event, payload), retrieval_count=row["uses"] or 0)
        case Parsed(episode_id=episode_id) if episode_id in episodes:
            return _line(event, payload)
    return None


def _mark_line(event: Event, episodes: set[UUID]) -> EventLine | None:
    sealing = event.type is EventType.ERASED
    marked = tuple(key for key in (event.data.sealed if sealing else event.items) if key in episodes)
    if not marked or event.type not in lines.MARKS.values():
        return None
    return _line(event, Marked(marked, event.data.facts), lines.SEALED if sealing else None)


def _statement_line(event: Event, body: Body, query: ExportQuery, histories: dict[UUID, History]) -> EventLine | None:
    if not query.covers(body.filed.address):
        return None
    if isinstance(body, Assertion):
        return _line(event, body)
    value_id = body.value_id if isinstance(body, Retraction) else None
    witnesses = [
        assertion
        for assertion in of_kind(histories[body.filed.slot_id].statements, Assertion)
        if query.covers(assertion.body.filed.address) and value_id in (None, assertion.body.value_id)
    ]
    if not witnesses:
        return None  # it is about no fact of this export, and its slot's words are not kept
    wording = Wording.of(min(witnesses, key=lambda assertion: assertion.position).body)
    return msgspec.structs.replace(_line(event, body), **{"value" if value_id else "slot": wording})
