"""The `episodes` table. Live writes and a rebuild both go through these functions."""

from collections.abc import Sequence
from datetime import UTC, timedelta
from typing import Any
from uuid import UUID

from msgspec.structs import asdict

from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.details import folded_details
from remnant_core.episodes.payloads import Parsed, Written
from remnant_core.graph.mentions import Mentioned, record_mentions
from remnant_core.log.events import Event, EventType
from remnant_core.postgres.database import Connection, to_json
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
PROJECT = SQL["project"]


def episode_row(tenant: Tenant, written: Written, episode_id: UUID, stream_id: UUID, bulk: bool) -> dict[str, Any]:
    """All but what the log decides: the position and the time of recording."""
    address, occurred_at = written.address, written.occurred_at
    audience_id = tenant.audience_id(address, written.scope)
    thread = (str(audience_id), address.agent_id, address.user_id, address.session_id or "")
    return asdict(address) | {
        "tenant_id": tenant.id,
        "episode_id": episode_id,
        "stream_id": stream_id,
        "bulk": bulk,
        "audience_id": audience_id,
        "thread_id": tenant.surrogate("thread", *thread),
        "scope": written.scope,
        "role": written.role,
        "speaker": written.speaker,
        "outcome": written.outcome,
        "extract": written.extract,
        "occurred_at": occurred_at and occurred_at.astimezone(UTC),
        "utc_offset": int((occurred_at.utcoffset() or timedelta()).total_seconds()) if occurred_at else 0,
        "raw_content": written.content,
        "parts": written.parts,
        "metadata": written.metadata,
        "details": written.details,
        "folded_details": folded_details(written.details),
    }


async def project_written(connection: Connection, tenant: Tenant, writes: Sequence[tuple[Event, Written]]) -> None:
    rows = [
        episode_row(tenant, written, event.event_id, event.stream_id, event.bulk)
        | {"position": event.position, "created_at": event.recorded_at}
        for event, written in writes
    ]
    if rows:
        await connection.execute(SQL["written"].format(project=PROJECT), to_json(rows))
    if uses := [(event.event_id, used) for event, written in writes for used in written.details.memories_used]:
        await connection.execute(SQL["used"], *zip(*uses, strict=True))


async def project_parsed(connection: Connection, tenant: Tenant, parses: Sequence[tuple[Event, Parsed]]) -> None:
    latest = {parsed.episode_id: (event, parsed.parse) for event, parsed in parses}
    if not latest:
        return
    rows = [asdict(parse) | {"episode_id": key, "parse_id": event.event_id} for key, (event, parse) in latest.items()]
    mentions = []
    for episode_id, audience_id in await connection.fetch(SQL["parsed"], to_json(rows)):
        event, parse = latest[episode_id]
        mentions.append(
            Mentioned(
                item_id=episode_id,
                event_id=event.event_id,
                stream_id=event.stream_id,
                audience_id=audience_id,
                names=parse.entities,
            )
        )
    await record_mentions(connection, tenant, mentions)


async def project_marks(connection: Connection, event: Event) -> None:
    """Apply an event that says where episodes stand with consolidation."""
    if event.type is EventType.EPISODES_CONSOLIDATED:
        await connection.execute(SQL["consolidated"], event.items, event.data.facts)
    elif event.type is EventType.EPISODES_REOPENED:
        await connection.execute(SQL["reopened"], event.items)
    elif event.data.sealed:
        await connection.execute(SQL["sealed"], event.data.sealed)
