"""What Postgres says of the graph's ids. An id that is erased, filtered out or not the caller's to see has no label."""

from collections.abc import Collection
from datetime import timedelta, timezone
from itertools import chain, zip_longest
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.facts.read import load_rows
from remnant_core.graph.requests import GraphQuery, Node, NodeType
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
SQL = {name: query.format(matching=_SQL["matching"], holding=_SQL["holding"]) for name, query in _SQL.items()}
LABEL_CHARS = 160


class Item(Struct, frozen=True):
    """An episode or a fact."""

    node: Node
    audience_id: UUID
    mentions: frozenset[UUID]


class Labels:
    def __init__(self, database: Database, caller: Caller, agent_id: str, query: GraphQuery) -> None:
        self._database = database
        self._filters = (*caller.sight, agent_id, query.user_id, query.session_id, query.project_id, query.scope)
        self._active = query.active

    async def newest(self, types: Collection[NodeType], count: int) -> list[UUID]:
        """Up to `count` of each type, in turns, so that a long history of episodes does not crowd out the facts."""
        async with self._database.snapshot() as connection:
            await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # most filters are null
            facts, episodes = (count * (kind in types) for kind in (NodeType.FACT, NodeType.EPISODE))
            lists = await connection.fetchrow(SQL["newest"], *self._filters, self._active, facts, episodes)
        return [node for node in chain(*zip_longest(*lists or ())) if node is not None]

    async def newest_mentioning(self, count: int) -> list[UUID]:
        """The newest item to hold each name, for the `count` names that were used last."""
        async with self._database.snapshot() as connection:
            await connection.execute("SET LOCAL plan_cache_mode = force_custom_plan")
            return [row[0] for row in await connection.fetch(SQL["mentioning"], *self._filters, self._active, count)]

    async def items(self, ids: Collection[UUID]) -> dict[UUID, Item]:
        if not ids:
            return {}
        async with self._database.snapshot() as connection:
            rows = await connection.fetch(SQL["items"], *self._filters, self._active, list(ids), LABEL_CHARS + 1)
            facts = await load_rows(connection, [row["id"] for row in rows if row["text"] is None])
        items = {}
        for key, audience_id, text, at, offset, mentions in rows:
            if key in facts:
                fact = facts[key].fact
                node = Node(id=key, type=NodeType.FACT, label=fact.fact, at=fact.valid_from, status=fact.status)
            else:
                at = at.astimezone(timezone(timedelta(seconds=offset)))
                node = Node(id=key, type=NodeType.EPISODE, label=_shorten(text), at=at)
            items[key] = Item(node, audience_id, frozenset(mentions))
        return items

    async def is_mentioned(self, nodes: Collection[UUID]) -> bool:
        return bool(await self._database.fetchval(SQL["mentioned"], *self._filters, self._active, list(nodes)))

    async def current_id(self, node: UUID) -> UUID:
        """A fact that was joined to another is still found by its old id."""
        async with self._database.connection() as connection:
            row = (await load_rows(connection, [node])).get(node)
        return row.fact.semantic_id if row else node


def _shorten(text: str) -> str:
    return " ".join(text.split()) if len(text) <= LABEL_CHARS else " ".join(text[: LABEL_CHARS - 1].split()) + "…"
