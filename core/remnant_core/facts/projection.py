"""The tables made from statements. Live writes and a rebuild both go through these functions."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import msgspec

from remnant_core.auth.tenant import Tenant
from remnant_core.facts.fold import Folded, Slot
from remnant_core.facts.model import Authority
from remnant_core.facts.statements import Assertion, Body, KeptId, Mark, Resolution, Retraction, Statement, of_kind
from remnant_core.facts.validity import ends_at, is_standing
from remnant_core.graph.mentions import Mentioned, fact_names, record_mentions
from remnant_core.postgres.database import Connection, to_json
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
BODY = msgspec.json.Decoder[Body](Body)


class History(msgspec.Struct, frozen=True):
    """What the fold of one slot takes."""

    statements: list[Statement[Body]] = []
    gone: set[UUID] = set()


async def load_histories(
    connection: Connection, slot_ids: Collection[UUID], known_at: datetime | None = None
) -> dict[UUID, History]:
    histories = {slot_id: History() for slot_id in slot_ids}
    for row in await connection.fetch(SQL["histories"], list(slot_ids), known_at) if slot_ids else ():
        history = histories[row["slot_id"]]
        history.statements.append(
            Statement(row["event_id"], row["position"], row["recorded_at"], BODY.decode(row["body"]))
        )
        history.gone.update(row["gone"])
    return histories


def provenance(body: Body) -> Iterator[tuple[str, UUID]]:
    if isinstance(body, Assertion | Retraction):
        yield from (("source", source) for source in body.sources)
    match body:
        case Assertion():
            yield from ((relation.type.value, relation.semantic_id) for relation in body.relations)
            yield from (("supersedes", fact_id) for fact_id in body.supersedes)
        case Retraction(targets=[_, *_]):
            yield from (("ends", target) for target in body.targets)
            # It stands while the fact that replaced the target does, whichever of that fact's sources remain.
            yield from (("about", by) for by in [body.by] if by is not None)
        case Retraction(by=UUID() as needed) | KeptId(carrier=needed):
            yield "needs", needed
        case Mark():
            yield "about", body.fact_id
            yield from (("needs", task) for task in [body.episode_id] if task is not None)
        case Resolution():
            yield from (("about", fact_id) for fact_id in body.conflict.semantic_ids)


async def project_statements(connection: Connection, tenant: Tenant, statements: Sequence[Statement[Body]]) -> None:
    rows = [
        {
            "event_id": statement.id,
            "recorded_at": statement.recorded_at,
            "stream_id": tenant.stream_id(body.filed.address, body.filed.scope),
            "slot_id": body.filed.slot_id,
            "agent_id": body.filed.address.agent_id,
            "user_id": body.filed.address.user_id,
            "scope": body.filed.scope,
            "derived": isinstance(body, Assertion | Retraction) and body.authority is Authority.DERIVED,
            "joined": body.fact_id if isinstance(body, KeptId) else None,
        }
        for statement in statements
        for body in [statement.body]
    ]
    links = {(statement.id, *link) for statement in statements for link in provenance(statement.body)}
    if rows:
        await connection.execute(
            SQL["statements"], tenant.id, to_json(rows), *(list(zip(*links, strict=True)) or [()] * 3)
        )


def fact_row(tenant: Tenant, slot_id: UUID, folded: Folded) -> dict[str, Any]:
    fact, end = folded.fact, ends_at(folded.fact)
    ids = ("scope", "agent_id", "user_id", "session_id", "project_id", "task_id", "document_id")
    return {name: getattr(fact, name) for name in (*ids, "fact_type", "domain", "created_at")} | {
        "fact_id": fact.semantic_id,
        "wording_id": folded.wording_id,
        "tenant_id": tenant.id,
        "stream_id": tenant.stream_id(fact, fact.scope),
        "audience_id": tenant.audience_id(fact, fact.scope),
        "slot_id": slot_id,
        "valid_from": fact.valid_from.astimezone(UTC),
        "ends_at": end and end.astimezone(UTC),
        "standing": is_standing(fact),
        "body": fact,
    }


class Changes(msgspec.Struct, frozen=True):
    """How some folded slots differ from their rows."""

    rows: list[dict[str, Any]]
    removed: list[UUID]
    by_stream: dict[UUID, list[UUID]]  # both kinds


async def find_changes(connection: Connection, tenant: Tenant, slots: Mapping[UUID, Slot]) -> Changes:
    stored = {row["fact_id"]: row for row in await connection.fetch(SQL["stored"], list(slots))}
    changes = Changes([], [], defaultdict(list))
    for slot_id, slot in slots.items():
        for fact_id, folded in slot.facts.items():
            old = stored.pop(fact_id, None)
            if old is None or old["wording_id"] != folded.wording_id or old["body"] != to_json(folded.fact):
                changes.rows.append(row := fact_row(tenant, slot_id, folded))
                changes.by_stream[row["stream_id"]].append(fact_id)
    for fact_id, old in stored.items():
        changes.removed.append(fact_id)
        changes.by_stream[old["stream_id"]].append(fact_id)
    return changes


async def project_slots(
    connection: Connection,
    tenant: Tenant,
    histories: Mapping[UUID, History],
    slots: Mapping[UUID, Slot],
    changes: Changes,
) -> None:
    changed = [row["fact_id"] for row in changes.rows]
    await connection.execute(SQL["forget"], [*changes.removed, *changed], list(slots))
    members, conflicts = [], []
    for slot_id, slot in slots.items():
        statements = histories[slot_id].statements
        members += [(a.id, slot.fact_of.get(a.id)) for a in of_kind(statements, Assertion)]
        members += [(kept.id, slot.fact_of.get(kept.body.fact_id)) for kept in of_kind(statements, KeptId)]
        conflicts += [
            {
                "conflict_id": conflict.conflict_id,
                "stream_id": tenant.stream_id(statements[0].body.filed.address, statements[0].body.filed.scope),
                "slot_id": slot_id,
                "fact_id": conflict.semantic_ids[0],
                "rival_id": next(iter(conflict.semantic_ids[1:]), None),
                "open": conflict.status == "open",
                "created_at": conflict.created_at,
                "body": conflict,
            }
            for conflict in slot.conflicts
        ]
    member_columns = list(zip(*members, strict=True)) or [()] * 2
    await connection.execute(SQL["save"], to_json(changes.rows), to_json(conflicts), *member_columns)
    mentions = [
        Mentioned(
            item_id=row["fact_id"],
            event_id=row["wording_id"],
            stream_id=row["stream_id"],
            audience_id=row["audience_id"],
            names=fact_names(row["body"]),
        )
        for row in changes.rows
    ]
    await record_mentions(connection, tenant, mentions)
