"""The work that waits, for one tenant or for all, at a cost that does not grow with the number of waiting events."""

from datetime import timedelta
from uuid import UUID

from msgspec import Struct

from remnant_core.monitoring.counters import EVERYONE, PROCESSED
from remnant_core.postgres.database import Database, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.stages import READS, StageName

SQL = load_queries(__file__)
# A lane that spans more positions than this is sampled.
SAMPLE = 5000
_READS = to_json({stage.value: sorted(types) for stage, types in READS.items()})
_BACKLOG, _STUCK = (SQL[name].format(lanes=SQL["lanes"]) for name in ("backlog", "stuck"))
_MOST_ERRORS = 20


class Lane(Struct, frozen=True):
    events: int = 0
    streams: int = 0
    age_seconds: float = 0


class Backlog(Struct, frozen=True):
    live: Lane
    bulk: Lane


class Setbacks(Struct, frozen=True):
    postponed_streams: int = 0
    dead_letters: int = 0


class Cause(Struct, frozen=True):
    stage: StageName
    error: str
    count: int


def _due(settings: Settings, tenant_id: UUID | None) -> tuple[object, ...]:
    quiet = timedelta(seconds=settings.consolidate_after_seconds)
    return tenant_id, settings.consolidate_after_episodes, quiet, _READS


async def read_backlog(database: Database, settings: Settings, tenant_id: UUID | None) -> dict[StageName, Backlog]:
    rows = await database.fetch(_BACKLOG, *_due(settings, tenant_id), SAMPLE)
    lanes = {(stage, bulk): Lane(*sizes) for stage, bulk, *sizes in rows}
    return {stage: Backlog(*(lanes.get((stage, bulk), Lane()) for bulk in (False, True))) for stage in StageName}


async def read_setbacks(database: Database, tenant_id: UUID | None) -> dict[StageName, Setbacks]:
    found = {stage: Setbacks(*counts) for stage, *counts in await database.fetch(SQL["setbacks"], tenant_id)}
    return {stage: found.get(stage, Setbacks()) for stage in StageName}


async def read_causes(database: Database, tenant_id: UUID | None) -> list[Cause]:
    rows = await database.fetch(SQL["causes"], tenant_id, _MOST_ERRORS)
    return [Cause(StageName(stage), *rest) for stage, *rest in rows]


async def stuck_stages(database: Database, settings: Settings, tenant_id: UUID | None) -> list[StageName]:
    """Those with a job that outages keep putting off, and those that have old work and finish none."""
    patience = (timedelta(seconds=settings.stuck_seconds), settings.max_attempts)
    rows = await database.fetch(
        _STUCK, *_due(settings, tenant_id), list(StageName), *patience, tenant_id or EVERYONE, PROCESSED.name
    )
    return [StageName(row["stage"]) for row in rows]
