"""The `mentions` table: which names each episode and fact holds. Live writes and a rebuild both go through here."""

from collections.abc import Sequence
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.facts.model import Fact
from remnant_core.graph.names import name_key
from remnant_core.postgres.database import Connection, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.text.names import find_names

SQL = load_queries(__file__)
NAMES_PER_ITEM = 64
NAME_CHARS = 200
_NAME_WORDS = 4
_CASELESS_CHARS = 12
_THE_SPEAKER = frozenset({"user", "i", "me", "用户", "我"})  # nearly every fact is about them


class Mentioned(Struct, kw_only=True, frozen=True):
    item_id: UUID  # an episode or a fact
    event_id: UUID  # the parse or assertion that the names came from: they are erased with its payload
    stream_id: UUID
    audience_id: UUID
    names: Sequence[str]


class _Row(Struct, frozen=True):
    item_id: UUID
    entity_id: UUID
    event_id: UUID
    stream_id: UUID
    audience_id: UUID
    name: str


def entity_id(tenant: Tenant, audience_id: UUID, name: str) -> UUID:
    """The graph's node for a name, however it is spelt."""
    return tenant.surrogate("entity", str(audience_id), name_key(name))


def fact_names(fact: Fact) -> tuple[str, ...]:
    """Its subject and object where they are names, and the names in its sentence."""
    slot = [value for value in (fact.subject, fact.object) if value and _is_name(value)]
    return tuple(name for name in (*slot, *find_names(fact.fact)) if name_key(name) not in _THE_SPEAKER)


def _is_name(value: str) -> bool:
    first = value[0]
    if first.isalpha() and first.upper() == first.lower():  # a script with no capitals, and perhaps no spaces
        return len(value) <= _CASELESS_CHARS
    return first.isupper() and len(value.split()) <= _NAME_WORDS


async def record_mentions(connection: Connection, tenant: Tenant, items: Sequence[Mentioned]) -> None:
    """Replace these items' rows. An item with no names is left with none."""
    latest = {item.item_id: item for item in items}
    if latest:
        rows = [row for item in latest.values() for row in _rows(tenant, item)]
        await connection.execute(SQL["replace"], list(latest), to_json(rows))


def _rows(tenant: Tenant, item: Mentioned) -> list[_Row]:
    spellings: dict[UUID, str] = {}
    for name in item.names:
        if len(spellings) < NAMES_PER_ITEM and len(name) <= NAME_CHARS and name_key(name):
            spellings.setdefault(entity_id(tenant, item.audience_id, name), " ".join(name.split()))
    return [
        _Row(item.item_id, entity, item.event_id, item.stream_id, item.audience_id, name)
        for entity, name in spellings.items()
    ]
