"""Read facts, as they stand or as they were believed."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec

from remnant_core.auth.caller import Caller
from remnant_core.errors import NotFound
from remnant_core.facts.fold import fold
from remnant_core.facts.model import Fact
from remnant_core.facts.projection import fact_row, load_histories
from remnant_core.facts.requests import FactQuery, Mode
from remnant_core.facts.validity import as_read
from remnant_core.fields import Order
from remnant_core.postgres.database import Connection, Database, to_json
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
FACT = msgspec.json.Decoder(Fact)


class FactRow(msgspec.Struct, frozen=True):
    fact: Fact
    slot_id: UUID
    wording_id: UUID
    stream_id: UUID
    audience_id: UUID


class FactPage(msgspec.Struct, frozen=True):
    memories: list[Fact]
    total: int


async def load_rows(connection: Connection, ids: Iterable[UUID], caller: Caller | None = None) -> dict[UUID, FactRow]:
    """By the id asked for, which may be that of a fact since joined to another. Without a caller, of any tenant."""
    wanted = list(ids)
    rows = (
        await connection.fetch(SQL["load"], *(caller.sight if caller else (None, None, None)), wanted) if wanted else ()
    )
    return {key: FactRow(as_read(FACT.decode(body), now), *rest) for key, now, body, *rest in rows}


async def load_facts(connection: Connection, ids: Iterable[UUID], caller: Caller | None = None) -> dict[UUID, Fact]:
    return {key: row.fact for key, row in (await load_rows(connection, ids, caller)).items()}


async def get_row(connection: Connection, caller: Caller, fact_id: UUID) -> FactRow:
    if row := (await load_rows(connection, [fact_id], caller)).get(fact_id):
        return row
    raise NotFound(f"No fact has the id {fact_id}.")


async def get_fact(connection: Connection, caller: Caller, fact_id: UUID) -> Fact:
    return (await get_row(connection, caller, fact_id)).fact


async def believed(
    connection: Connection, caller: Caller, slot_ids: Collection[UUID], known_at: datetime
) -> list[FactRow]:
    """The slots' facts as they were believed then, less what has been erased since. Sight is the caller's to check."""
    return [
        FactRow(as_read(row["body"], known_at), row["slot_id"], row["wording_id"], row["stream_id"], row["audience_id"])
        for row in await _fold_rows(connection, caller, slot_ids, known_at)
    ]


async def _fold_rows(
    connection: Connection, caller: Caller, slot_ids: Collection[UUID], known_at: datetime
) -> list[dict[str, Any]]:
    return [
        fact_row(caller.tenant, slot_id, folded)
        for slot_id, history in (await load_histories(connection, slot_ids, known_at)).items()
        for folded in fold(history.statements, history.gone).facts.values()
    ]


async def list_facts(database: Database, caller: Caller, query: FactQuery) -> FactPage:
    caller.check_binding(query.agent_id, query.user_id)
    owners = (*caller.sight, query.agent_id, query.user_id)
    async with database.snapshot() as connection:
        await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # most filters are null
        now = await connection.fetchval("SELECT clock_timestamp()")
        then = None
        if query.known_at is not None:
            # The past is folded afresh, and then filtered by the same query as the present.
            now = min(now, query.known_at)
            slot_ids = await connection.fetchval(SQL["slots"], *owners)
            then = to_json(await _fold_rows(connection, caller, slot_ids, query.known_at))
        holding = True if query.active is None and query.mode is Mode.CURRENT else query.active
        filters = (
            *owners,
            *(query.session_id, query.project_id, query.task_id, query.document_id, query.scope),
            *(query.fact_type, query.domain, holding, query.as_of or now, then),
        )
        page = SQL["page"].format(matching=SQL["matching"], direction="DESC" if query.order is Order.NEWEST else "ASC")
        total = await connection.fetchval(f"SELECT count(*) {SQL['matching']}", *filters)
        rows = await connection.fetch(page, *filters, query.limit, query.offset)
    return FactPage([as_read(FACT.decode(row["body"]), now) for row in rows], total)
