"""What the stages have yet to do."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.maintenance.streams import Stream
from remnant_core.postgres.database import Database, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.work.stages import READS, StageName

_SQL = load_queries(__file__)
_READS = to_json({stage.value: sorted(types) for stage, types in READS.items()})
STORE_STAGES = (StageName.EMBED, StageName.LINK)


class Backlog(Struct, frozen=True):
    events: int  # once for each stage, with those that wait to be tried again
    outage: str | None  # why a stage is waiting
    failure: str | None  # an event that a stage has given up on


async def backlog(
    database: Database, stages: Collection[StageName], streams: Collection[Stream], until: datetime
) -> Backlog:
    """Later events are left out, or a busy service would never be seen to finish."""
    (row,) = await database.fetch(_SQL["backlog"], list(stages), [stream.id for stream in streams], until, _READS)
    return Backlog(*row)


async def clock(database: Database) -> datetime:
    """Postgres's, which is the log's."""
    now: datetime = await database.fetchval("SELECT clock_timestamp()")
    return now


async def unprocessed_items(database: Database, stage: StageName, stream: Stream) -> set[UUID] | None:
    """The episodes and facts that the stage is yet to visit. None if it is about to sweep the whole stream."""
    async with database.snapshot() as connection:
        if await connection.fetchval(_SQL["sweep_due"], stage, stream.id):
            return None
        # An edge to a fact is written by the job of the fact's stream, which may be any of the tenant's.
        only = None if stage is StageName.LINK else stream.id
        return set(await connection.fetchval(_SQL["items"], stage, stream.tenant.id, only, _READS))
