"""Keep imported episodes from the parse and consolidate stages until the export's last line has come.

An episode's parse and its facts come later in the file than it does. Stages that ran sooner would ask a model again,
and state everything twice.
"""

from collections.abc import Collection
from uuid import UUID

from remnant_core.auth.tenant import Tenant
from remnant_core.log.append import HELD_STAGES, Appender, appending
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.stages import READS

SQL = load_queries(__file__)
_STREAMS_AT_ONCE = 200


async def hold(appender: Appender, stream_ids: Collection[UUID]) -> None:
    await appender.connection.execute(SQL["hold"], appender.tenant.id, list(stream_ids))


async def release(database: Database, tenant: Tenant) -> None:
    while stream_ids := await database.fetchval(SQL["held"], tenant.id, _STREAMS_AT_ONCE):
        async with appending(database, tenant, stream_ids) as appender:
            for stage in HELD_STAGES:
                await appender.connection.execute(SQL["give"], stream_ids, stage, list(READS[stage]))
            await appender.connection.execute(SQL["release"], tenant.id, stream_ids)
