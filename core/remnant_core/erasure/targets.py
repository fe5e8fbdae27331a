"""What can be erased: an episode, a fact, all that a user or an agent wrote, and what is past its retention."""

from datetime import timedelta
from uuid import UUID

from msgspec import UNSET, UnsetType

from remnant_core.auth.caller import Caller
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.read import get_episode
from remnant_core.erasure.erase import erase
from remnant_core.erasure.reach import Seeds
from remnant_core.erasure.receipts import Erasure
from remnant_core.errors import Invalid
from remnant_core.facts.fold import fold
from remnant_core.facts.marks import check_change
from remnant_core.facts.projection import load_histories
from remnant_core.facts.read import get_row
from remnant_core.facts.statements import Assertion, of_kind
from remnant_core.fields import Id, Request
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_EXPIRED_AT_ONCE = 1000


class Writer(Request, kw_only=True, frozen=True):
    """Null is refused, like the empty string: an id that a client failed to find must not widen an erasure."""

    agent_id: Id | UnsetType = UNSET
    user_id: Id | UnsetType = UNSET


async def erase_episode(database: Database, caller: Caller, episode_id: UUID) -> Erasure:
    async def select(connection: Connection) -> Seeds:
        caller.check_write((await get_episode(connection, caller, episode_id)).scope)
        return Seeds(events=[episode_id])

    return await erase(database, caller.tenant, select)


async def erase_fact(database: Database, caller: Caller, fact_id: UUID) -> Erasure:
    """Its episodes stay, sealed, so that no later consolidation brings it back."""

    async def select(connection: Connection) -> Seeds:
        row = await get_row(connection, caller, fact_id)
        check_change(caller, row.fact)
        statements = (await load_histories(connection, [row.slot_id]))[row.slot_id].statements
        slot = fold(statements)
        value_id = slot.facts[row.fact.semantic_id].value_id
        # Withdrawn assertions belong to no fact, but those of this value hold the same words.
        assertions = [
            assertion
            for assertion in of_kind(statements, Assertion)
            if assertion.body.value_id == value_id and slot.fact_of.get(assertion.id) in (None, row.fact.semantic_id)
        ]
        return Seeds(events=[a.id for a in assertions], sealed={key for a in assertions for key in a.body.sources})

    return await erase(database, caller.tenant, select)


async def erase_writer(database: Database, caller: Caller, writer: Writer) -> Erasure:
    agent_id, user_id = writer.agent_id or None, writer.user_id or None
    if agent_id is None and user_id is None:
        raise Invalid("Give agent_id, user_id or both. Nothing was erased.")
    caller.check_binding(agent_id, user_id)
    agent_id, user_id = agent_id or caller.agent_id, user_id or caller.user_id

    async def select(connection: Connection) -> Seeds:
        events = await connection.fetchval(SQL["written_by"], caller.tenant.id, agent_id, user_id)
        return Seeds(events=events, whole_agent=agent_id if user_id is None else None)

    return await erase(database, caller.tenant, select)


async def erase_expired(database: Database, retention: timedelta) -> int:
    """Erase some of the episodes that were written longer ago than this, and say how many."""
    count = 0
    for tenant_id, salt, ids in await database.fetch(SQL["expired"], retention, _EXPIRED_AT_ONCE):

        async def select(_connection: Connection, ids: list[UUID] = ids) -> Seeds:
            return Seeds(events=ids)

        count += (await erase(database, Tenant(tenant_id, salt), select)).episodes
    return count
