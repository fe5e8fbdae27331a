"""Whoever can reach the database may act as any tenant's admin, without a key."""

from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.auth.tenant import Tenant
from remnant_core.errors import NotFound
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.text.clean import clean

SQL = load_queries(__file__)


async def operator_of(database: Database, tenant_name: str) -> Caller:
    for tenant_id, salt in await database.fetch(SQL["tenant"], clean(tenant_name)):
        return Caller(tenant=Tenant(tenant_id, salt), role=KeyRole.ADMIN)
    raise NotFound(
        f"There is no tenant named '{tenant_name}'. `remnant keys list` shows the tenants, "
        "and `remnant keys create --tenant` makes one."
    )
