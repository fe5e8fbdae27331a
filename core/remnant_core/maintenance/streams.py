"""The streams that a maintenance command is aimed at."""

from uuid import UUID

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import NotFound
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)


class Stream(Struct, frozen=True):
    id: UUID
    tenant: Tenant


class Selection(Struct, frozen=True):
    tenant: str | None = None
    agent_id: str | None = None


async def select_streams(database: Database, selection: Selection) -> list[Stream]:
    if selection.tenant is not None and not await database.fetchval(_SQL["tenant_exists"], selection.tenant):
        raise NotFound(f"There is no tenant named '{selection.tenant}'. `remnant keys list` shows them.")
    rows = await database.fetch(_SQL["select"], selection.tenant, selection.agent_id)
    if selection.agent_id is not None and not rows:
        raise NotFound(f"The log holds nothing of an agent '{selection.agent_id}'.")
    return [Stream(stream_id, Tenant(tenant_id, salt)) for stream_id, tenant_id, salt in rows]
