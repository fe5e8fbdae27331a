"""The state of the work, as the metrics and `remnant status` show it."""

from uuid import UUID

from msgspec import Struct

from remnant_core.monitoring.backlog import Lane, read_backlog, read_setbacks, stuck_stages
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.presence import read_crew
from remnant_core.work.stages import StageName

SQL = load_queries(__file__)


class StageState(Struct, kw_only=True, frozen=True):
    workers: int
    stuck: bool
    live: Lane
    bulk: Lane
    postponed_streams: int
    dead_letters: int


class LlmCost(Struct, frozen=True):
    stage: str
    model: str
    calls: int
    prompt_tokens: int
    completion_tokens: int
    rejected: int


class Overview(Struct, kw_only=True, frozen=True):
    workers: int
    stages: dict[StageName, StageState]
    llm: list[LlmCost]


async def read_overview(database: Database, settings: Settings, tenant_id: UUID | None) -> Overview:
    """Of one tenant, or with None of the whole installation. Workers serve every tenant."""
    crew = await read_crew(database)
    backlog = await read_backlog(database, settings, tenant_id)
    setbacks = await read_setbacks(database, tenant_id)
    stuck = await stuck_stages(database, settings, tenant_id)
    stages = {
        stage: StageState(
            workers=crew.by_stage[stage],
            stuck=stage in stuck,
            live=backlog[stage].live,
            bulk=backlog[stage].bulk,
            postponed_streams=setbacks[stage].postponed_streams,
            dead_letters=setbacks[stage].dead_letters,
        )
        for stage in StageName
    }
    costs = [LlmCost(*row) for row in await database.fetch(SQL["llm"], tenant_id)]
    return Overview(workers=crew.size, stages=stages, llm=costs)
