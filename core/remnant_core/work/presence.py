"""Which workers are alive, and which stores the projections were last written to."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from msgspec import Struct

from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.checkpoints import rewind
from remnant_core.work.stages import StageName

SQL = load_queries(__file__)
HEARTBEAT = timedelta(seconds=5)


class Crew(Struct, frozen=True):
    size: int
    by_stage: dict[StageName, int]

    @property
    def unattended(self) -> list[StageName]:
        return [stage for stage, workers in self.by_stage.items() if not workers]


async def report_alive(database: Database, worker_id: UUID, stages: Collection[StageName]) -> None:
    await database.execute(SQL["alive"], worker_id, list(stages))


async def report_gone(database: Database, worker_id: UUID) -> None:
    await database.execute(SQL["gone"], worker_id)


async def read_crew(database: Database) -> Crew:
    alive = [row["stages"] for row in await database.fetch(SQL["crew"], 3 * HEARTBEAT)]
    return Crew(len(alive), {stage: sum(stage in stages for stages in alive) for stage in StageName})


async def count_workers(database: Database) -> int:
    return (await read_crew(database)).size


async def adopt_store(database: Database, name: str, store_id: str, stage: StageName) -> None:
    """A store that is new, or was wiped, lacks what the checkpoints say it has, so its stage starts again."""
    if await database.fetchval(SQL["store"], name) != store_id:
        async with database.transaction() as connection:
            if await connection.fetchval(SQL["adopt"], name, store_id):
                await rewind(connection, stage)
                if stage is StageName.LINK:
                    # Left behind by a move to Neo4j, the table would keep ids that no later erasure reaches.
                    await connection.execute("DELETE FROM edges")
