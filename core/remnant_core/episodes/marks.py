"""What is learnt about an episode after it was written: its parse, and whether it is consolidated."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from remnant_core.auth.caller import Caller
from remnant_core.episodes.model import Episode, Parse
from remnant_core.episodes.payloads import Parsed
from remnant_core.episodes.projection import project_marks, project_parsed
from remnant_core.episodes.read import get_episode
from remnant_core.episodes.references import EpisodeRef, EpisodeRefs
from remnant_core.facts.model import Origin
from remnant_core.facts.read import get_fact
from remnant_core.log.append import Appender, appending
from remnant_core.log.events import EventData, EventType
from remnant_core.postgres.database import Database
from remnant_core.work.jobs import Job, hold_lease

_UNPARSED = """
SELECT episode_id, bulk
FROM unnest($2::uuid[]) AS wanted, LATERAL (SELECT * FROM episodes WHERE episode_id = wanted LIMIT 1) e
WHERE stream_id = $1 AND parse_id IS NULL
"""
_ITEMS_PER_EVENT = 20


async def record_parses(database: Database, job: Job, parses: Mapping[UUID, tuple[Parse, Origin]]) -> None:
    """Passes over episodes that were erased meanwhile, and those that an earlier try has parsed."""
    if not parses:
        return
    async with appending(database, job.tenant, [job.stream_id]) as appender:
        await hold_lease(appender.connection, job)
        recorded = []
        for episode_id, bulk in await appender.connection.fetch(_UNPARSED, job.stream_id, list(parses)):
            parsed, data = Parsed(episode_id, *parses[episode_id]), EventData(items=(episode_id,))
            recorded.append((appender.add(job.stream_id, EventType.EPISODE_PARSED, data, parsed, bulk=bulk), parsed))
        await appender.save()
        await project_parsed(appender.connection, job.tenant, recorded)


async def add_consolidated(appender: Appender, episodes: Iterable[EpisodeRef], facts: Sequence[UUID] = ()) -> None:
    by_stream = defaultdict[UUID, list[UUID]](list)
    for episode in episodes:
        if not episode.consolidated or not set(facts) <= set(episode.marked_into):
            by_stream[episode.stream_id].append(episode.episode_id)
    for stream_id, ids in by_stream.items():
        data = EventData(items=tuple(dict.fromkeys(ids)), facts=tuple(dict.fromkeys(facts)))
        await project_marks(appender.connection, appender.add(stream_id, EventType.EPISODES_CONSOLIDATED, data))


async def add_reopened(appender: Appender, stream_id: UUID, ids: Sequence[UUID]) -> None:
    """Have these episodes consolidated again, as a backfill. Small events keep each job's work bounded."""
    for start in range(0, len(ids), _ITEMS_PER_EVENT):
        data = EventData(items=tuple(ids[start : start + _ITEMS_PER_EVENT]))
        await project_marks(appender.connection, appender.add(stream_id, EventType.EPISODES_REOPENED, data, bulk=True))


async def mark_consolidated(database: Database, caller: Caller, episode_id: UUID, facts: Sequence[UUID]) -> Episode:
    async with database.connection() as connection:
        episode = await get_episode(connection, caller, episode_id)
    caller.check_write(episode.scope)
    async with appending(database, caller.tenant, [caller.tenant.stream_id(episode, episode.scope)]) as appender:
        for fact_id in facts:
            await get_fact(appender.connection, caller, fact_id)
        refs = await EpisodeRefs.load(appender.connection, caller, [episode_id])
        await add_consolidated(appender, [refs[episode_id]], facts)
        return await get_episode(appender.connection, caller, episode_id)
