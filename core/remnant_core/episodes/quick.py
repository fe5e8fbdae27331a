"""The usual write, one new episode in a stream that exists, as a single statement instead of five to seven."""

import asyncpg

from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.drafts import Draft
from remnant_core.episodes.projection import PROJECT, episode_row
from remnant_core.log.append import RECORD, STAGES_OF, seal
from remnant_core.log.events import VERSION, EventData, EventType, new_id
from remnant_core.log.repeats import FirstWrite, request_digest
from remnant_core.monitoring.tracing import remember_trace
from remnant_core.postgres.database import Database, to_json
from remnant_core.postgres.queries import load_queries

_WRITE = load_queries(__file__)["write"].format(record=RECORD, project=PROJECT)
_TYPE = EventType.EPISODE_WRITTEN


async def write_quickly(database: Database, tenant: Tenant, draft: Draft) -> FirstWrite | None:
    """None, with nothing written, if the stream is new, this may be a repeat, or it names other memories."""
    if any(draft.message_keys) or draft.request.memories_used:
        return None
    episode_id, written = new_id(), draft.payload(draft.messages)
    event = (draft.stream_id, episode_id, _TYPE, VERSION, draft.bulk, to_json(EventData(items=(episode_id,))))
    row = to_json(episode_row(tenant, written, episode_id, draft.stream_id, draft.bulk))
    repeat = (draft.key, draft.key and request_digest(tenant, draft.request))
    await remember_trace(database, [] if draft.bulk else [episode_id])
    try:
        heads = await database.fetch(_WRITE, *event, *seal(written), STAGES_OF[_TYPE], row, *repeat)
    except asyncpg.UniqueViolationError:  # a write with the same key committed while this one waited for the lock
        return None
    return FirstWrite(episode_id, *heads[0]) if heads else None
