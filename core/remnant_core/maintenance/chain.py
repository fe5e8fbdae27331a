"""Check the log itself: each stream's hash chain, and its payloads against their digests and tombstones."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from remnant_core.log.events import Event, chain_hash, payload_digest
from remnant_core.log.read import to_event
from remnant_core.maintenance.difference import Difference
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
_PAGE = 1000


async def check_chain(connection: Connection, stream_id: UUID) -> list[Difference]:
    """The connection must see one snapshot."""
    faults: list[str] = []
    position, previous = 0, b""
    without_payload: dict[UUID, int] = {}
    erased: set[UUID] = set()
    while rows := await connection.fetch(_SQL["page"], stream_id, position, _PAGE):
        for row in rows:
            name = f"event {row['event_id']} at position {row['position']}"
            event = _read(row)
            if row["position"] != position + 1:
                faults.append(f"{_positions(position + 1, row['position'] - 1)} missing")
            elif event is None or chain_hash(previous, event, row["data"], row["digest"]) != row["hash"]:
                faults.append(f"{name} was altered, or the hash before it was")
            if row["body"] is not None and payload_digest(row["salt"], row["body"]) != row["digest"]:
                faults.append(f"the payload of {name} was altered")
            if row["body"] is None and row["digest"] is not None:
                without_payload[row["event_id"]] = row["position"]
            erased.update(event.data.erased if event else ())
            position, previous = row["position"], row["hash"]
    (head,) = await connection.fetch(_SQL["head"], stream_id)
    if head["position"] > position:
        faults.append(f"{_positions(position + 1, head['position'])} missing")
    elif (head["position"], head["hash"]) != (position, previous):
        faults.append("the last event is not the one that the stream's head records")
    faults += _erasure_faults(without_payload, erased)
    return [Difference("log", stream_id, fault) for fault in faults]


async def check_strays(database: Database) -> list[Difference]:
    """What no stream's chain would lead to."""
    streams, payloads = await database.fetch(_SQL["unknown_streams"]), await database.fetch(_SQL["unlogged_payloads"])
    return [
        *(Difference("log", stream_id, "the stream has events but no head") for (stream_id,) in streams),
        *(Difference("log", None, f"the payload {event_id} belongs to no event") for (event_id,) in payloads),
    ]


def _read(row: asyncpg.Record) -> Event | None:
    try:
        return to_event(row)
    except ValueError:
        return None


def _positions(first: int, last: int) -> str:
    return f"the event at position {first} is" if first == last else f"the events at positions {first} to {last} are"


def _erasure_faults(without_payload: dict[UUID, int], erased: set[UUID]) -> Iterator[str]:
    for event_id, position in without_payload.items():
        if event_id not in erased:
            yield f"the payload of event {event_id} at position {position} is missing, and no tombstone names it"
    for event_id in sorted(erased - without_payload.keys()):
        yield f"a tombstone names event {event_id}, but its payload is not erased"
