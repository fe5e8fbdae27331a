"""Which workers are alive, and which stores the projections were last written to."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.checkpoints import rewind
from remnant_core.work.stages import StageName

SQL = load_queries(__file__)
HEARTBEAT = timedelta(seconds=5)


async def report_alive(database: Database, worker_id: UUID, stages: Collection[StageName]) -> None:
    await database.execute(SQL["alive"], worker_id, list(stages))


async def report_gone(database: Database, worker_id: UUID) -> None:
    await database.execute(SQL["gone"], worker_id)


async def count_workers(database: Database) -> int:
    return int(await database.fetchval(SQL["count"], 3 * HEARTBEAT))


async def adopt_store(database: Database, name: str, store_id: str, stage: StageName) -> None:
    """A store that is new, or was wiped, lacks what the checkpoints say it has, so its stage starts again."""
    if await database.fetchval(SQL["store"], name) != store_id:
        async with database.transaction() as connection:
            if await connection.fetchval(SQL["adopt"], name, store_id):
                await rewind(connection, stage)
                if stage is StageName.LINK:
                    # Left behind by a move to Neo4j, the table would keep ids that no later erasure reaches.
                    await connection.execute("DELETE FROM edges")
