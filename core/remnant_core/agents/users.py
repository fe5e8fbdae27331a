"""List the users for whom something is stored. A user exists from the first write under their id."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from remnant_core.auth.caller import Caller
from remnant_core.fields import Id, Label, Page
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class UserQuery(Page, kw_only=True, frozen=True):
    agent_id: Id | None = None
    contains: Annotated[Label, Meta(description="Part of the user_id, in any letter case.")] = ""


class User(Struct, frozen=True):
    user_id: str
    created_at: datetime


class UserPage(Struct, frozen=True):
    users: list[User]
    total: int


async def list_users(database: Database, caller: Caller, query: UserQuery) -> UserPage:
    caller.check_binding(query.agent_id, None)
    filters = (*caller.sight, query.agent_id, query.contains)
    async with database.snapshot() as connection:
        await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # most filters are null
        total = await connection.fetchval(f"SELECT count(DISTINCT user_id) {SQL['matching']}", *filters)
        rows = await connection.fetch(SQL["page"].format(matching=SQL["matching"]), *filters, query.limit, query.offset)
    return UserPage([User(*row) for row in rows], total)
