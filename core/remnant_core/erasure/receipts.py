"""The receipt of an erasure. It holds counts, and nothing about whom it was for."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import NotFound
from remnant_core.log.events import new_id
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class Erasure(Struct, kw_only=True, frozen=True):
    erasure_id: UUID
    status: str  # pending until Qdrant and the graph have followed, then done
    episodes: int
    semantic_memories: int
    created_at: datetime


async def record_erasure(
    connection: Connection, tenant: Tenant, episodes: int, facts: int, tombstones: list[UUID]
) -> UUID:
    """`tombstones` holds the last one in each stream."""
    erasure_id = new_id()
    await connection.execute(SQL["record"], erasure_id, tenant.id, episodes, facts, tombstones)
    return erasure_id


async def get_erasure(connection: Connection, tenant: Tenant, erasure_id: UUID) -> Erasure:
    row = await connection.fetchrow(SQL["get"], tenant.id, erasure_id)
    if row is None:
        raise NotFound("No erasure has that id.")
    return Erasure(**row)
