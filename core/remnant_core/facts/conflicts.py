"""Contradictions that time does not settle: list them, and carry out a verdict."""

from collections.abc import Collection
from uuid import UUID

import msgspec
from msgspec.structs import replace

from remnant_core.auth.caller import Caller
from remnant_core.errors import Conflicting, Invalid, NotFound
from remnant_core.facts.book import FactBook
from remnant_core.facts.drafting import Place, ending
from remnant_core.facts.marks import check_change
from remnant_core.facts.model import Authority, Conflict, Fact
from remnant_core.facts.read import FactRow, load_facts, load_rows
from remnant_core.facts.requests import ConflictQuery, ConflictStatus
from remnant_core.facts.statements import Filed, Resolution
from remnant_core.log.append import appending
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_CONFLICT = msgspec.json.Decoder(Conflict)
_NOBODY = (None, None, None)


class ConflictView(Conflict, kw_only=True, frozen=True):
    memories: list[Fact]


class ConflictPage(msgspec.Struct, frozen=True):
    conflicts: list[ConflictView]
    total: int


async def conflicts_of(
    connection: Connection, fact_ids: Collection[UUID], caller: Caller | None = None
) -> list[Conflict]:
    """Open and resolved. With a caller, only those whose facts it all sees."""
    query = SQL["of_facts"].format(seen=SQL["seen"])
    rows = await connection.fetch(query, *(caller.sight if caller else _NOBODY), list(fact_ids)) if fact_ids else ()
    return [_CONFLICT.decode(row["body"]) for row in rows]


async def open_conflicts(
    connection: Connection, fact_ids: Collection[UUID], caller: Caller | None = None
) -> list[Conflict]:
    return [conflict for conflict in await conflicts_of(connection, fact_ids, caller) if conflict.status == "open"]


async def list_conflicts(database: Database, caller: Caller, query: ConflictQuery) -> ConflictPage:
    caller.check_binding(query.agent_id, query.user_id)
    matching = SQL["matching"].format(seen=SQL["seen"])
    filters = (*caller.sight, query.agent_id, query.user_id, query.status is ConflictStatus.OPEN)
    async with database.snapshot() as connection:
        total = await connection.fetchval(f"SELECT count(*) {matching}", *filters)
        rows = await connection.fetch(SQL["page"].format(matching=matching), *filters, query.limit, query.offset)
        return ConflictPage(await _with_facts(connection, [_CONFLICT.decode(row["body"]) for row in rows]), total)


async def resolve_conflict(
    database: Database, caller: Caller, conflict_id: UUID, winner_id: UUID | None
) -> ConflictView:
    async with database.connection() as connection:
        _, parties = await _get(connection, caller, conflict_id)
    async with appending(database, caller.tenant, (row.stream_id for row in parties.values())) as appender:
        conflict, parties = await _get(appender.connection, caller, conflict_id)
        if winner_id is not None and winner_id not in parties:
            raise Invalid("The winner_id must be one of the conflict's semantic_ids, or null to end them all.")
        for row in parties.values():
            check_change(caller, row.fact)
        if conflict.status == "open":
            conflict = replace(conflict, status="resolved", winner_id=winner_id)
            await _carry_out(FactBook(appender), conflict, parties)
        elif conflict.winner_id != winner_id:
            raise Conflicting("This conflict has been resolved the other way. Write a new fact to change the outcome.")
        return (await _with_facts(appender.connection, [conflict]))[0]


async def _carry_out(book: FactBook, conflict: Conflict, parties: dict[UUID, FactRow]) -> None:
    await book.open(row.slot_id for row in parties.values())
    folded = {key: book.slot(row.slot_id).facts[row.fact.semantic_id] for key, row in parties.items()}
    winner = None if conflict.winner_id is None else folded[conflict.winner_id]
    for key, row in parties.items():
        if key == conflict.winner_id:
            continue
        fact, loser = row.fact, folded[key]
        if winner is None:
            at, by = book.appender.now(row.stream_id), None
        elif conflict.reason == "same_time":
            # Only the loser's word at the tied moment is overruled, not what it held before.
            at, by = loser.assertions[-1].body.valid_from, winner.fact.semantic_id
        else:
            at, by = winner.fact.valid_from, winner.fact.semantic_id
        authority = Authority.OPERATOR if fact.authority is Authority.OPERATOR else Authority.AGENT
        place = Place(fact.impersonal(fact.scope), fact.scope, row.stream_id, row.audience_id, authority)
        book.add(ending(loser, place, at, by))
    home = parties[conflict.semantic_ids[0]]
    book.add(Resolution(Filed(home.fact.impersonal(home.fact.scope), home.fact.scope, home.slot_id), conflict))
    await book.save()


async def _get(connection: Connection, caller: Caller, conflict_id: UUID) -> tuple[Conflict, dict[UUID, FactRow]]:
    body = await connection.fetchval(f"SELECT c.body {SQL['seen']} AND c.conflict_id = $4", *caller.sight, conflict_id)
    if body is None:
        raise NotFound("No conflict has that id. A later fact may have settled it.")
    conflict = _CONFLICT.decode(body)
    return conflict, await load_rows(connection, conflict.semantic_ids, caller)


async def _with_facts(connection: Connection, conflicts: list[Conflict]) -> list[ConflictView]:
    facts = await load_facts(connection, {key for conflict in conflicts for key in conflict.semantic_ids})
    return [
        ConflictView(
            **msgspec.structs.asdict(conflict), memories=[facts[key] for key in conflict.semantic_ids if key in facts]
        )
        for conflict in conflicts
    ]
