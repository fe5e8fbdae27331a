"""Erase: delete payloads, leave tombstones, and work out again what is left.

All of it commits together, so nothing erased is read again. The embed and link stages then follow the tombstones
into Qdrant and the graph.
"""

from collections.abc import Awaitable, Callable
from uuid import UUID

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from remnant_core.agents.describe import Described, add_description, agent_stream
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.marks import add_reopened
from remnant_core.episodes.projection import project_marks
from remnant_core.erasure.reach import Reach, Seeds, find_reach
from remnant_core.erasure.receipts import Erasure, get_erasure, record_erasure
from remnant_core.errors import Contended
from remnant_core.facts.book import FactBook
from remnant_core.log.append import Appender, appending
from remnant_core.log.events import EventData, EventType
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.checkpoints import request_consolidation

SQL = load_queries(__file__)
_IDS_PER_TOMBSTONE = 200


# Deleting payloads locks many rows in no set order, as do the workers that write embeddings and use counts.
@retry(retry=retry_if_exception_type(Contended), stop=stop_after_attempt(3), reraise=True)
async def erase(database: Database, tenant: Tenant, select: Callable[[Connection], Awaitable[Seeds]]) -> Erasure:
    # Only reading tells which streams to lock, and only the locks make the reading sure. Repeat until they agree.
    streams: set[UUID] = set()
    while True:
        async with appending(database, tenant, streams) as appender:
            await appender.connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # one id, or a million
            reach = await find_reach(appender.connection, await select(appender.connection))
            needed = reach.streams | {agent_stream(tenant, agent_id) for agent_id in reach.agents}
            if appender.holds(needed):
                return await _apply(appender, reach)
        streams |= needed


async def _apply(appender: Appender, reach: Reach) -> Erasure:
    connection, tenant = appender.connection, appender.tenant
    erased = {event_id for ids in reach.events.values() for event_id in ids}
    old = FactBook(appender)
    await old.open(reach.slots)
    before = {slot_id: old.slot(slot_id) for slot_id in reach.slots}
    # Deleting a payload takes the rows of facts worded by it, so the fold that follows cannot tell that they changed.
    touched = {key: slot.fact_of[key] for slot in before.values() for key in slot.fact_of if key in erased}

    await connection.execute(SQL["delete"], list(erased), list(reach.events))
    book, tombstones = FactBook(appender), []
    for stream_id in sorted(reach.streams):
        ids, sealed = reach.events.get(stream_id, []), tuple(reach.sealed.get(stream_id, ()))
        for start in range(0, max(len(ids), 1), _IDS_PER_TOMBSTONE):
            some = tuple(ids[start : start + _IDS_PER_TOMBSTONE])
            items = dict.fromkeys(touched.get(key, key) for key in some if key in touched or key in reach.episodes)
            data = EventData(items=tuple(items), erased=some, sealed=() if start else sealed)
            tombstone = appender.add(stream_id, EventType.ERASED, data)
            await project_marks(connection, tombstone)
            book.announce_on(tombstone)
        tombstones.append(tombstone.event_id)
    await book.open(reach.slots)
    for slot_id, slot in before.items():
        book.keep_ids(slot, slot_id, reach.referred_to)
    await book.save()
    for stream_id, ids in reach.reopened.items():
        await add_reopened(appender, stream_id, ids)
    await appender.save()
    await request_consolidation(connection, list(reach.reopened))

    await connection.execute(SQL["forget_writers"], list(reach.events))
    await connection.execute(SQL["find_writers"], list(reach.events))
    # An agent outlives its last memory: only erasing the agent itself ends it.
    for agent_id in await connection.fetchval(SQL["traceless"], tenant.id, list(reach.agents)):
        await add_description(appender, Described(agent_id, agent_id))
    erasure_id = await record_erasure(connection, tenant, len(reach.episodes), len(reach.facts), tombstones)
    return await get_erasure(connection, tenant, erasure_id)
