"""A bounded part of an agent's graph: its newest memories, or a walk from one node.

Edges come from the graph store. Each is shown only if Postgres still has both ends, and lets the caller see them.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from uuid import UUID

from remnant_core.agents.read import check_agent
from remnant_core.auth.caller import Caller
from remnant_core.errors import Invalid, NotFound
from remnant_core.graph.entities import Entity, audiences_of, load_entities
from remnant_core.graph.labels import Item, Labels
from remnant_core.graph.requests import GraphQuery, GraphView, Link, Node, NodeType
from remnant_core.postgres.database import Database
from remnant_core.stores.graph import Edge, EdgeType, Graph

_LEAST_FAN_OUT = 200  # edges read for each node and direction, however low the limit


async def view_graph(database: Database, graph: Graph, caller: Caller, agent_id: str, query: GraphQuery) -> GraphView:
    async with database.connection() as connection:
        await check_agent(connection, caller, agent_id)
    caller.check_binding(agent_id, query.user_id)
    if query.node is None and query.hops is not None:
        raise Invalid("The field hops needs a node to walk from.")
    view = _View(database, graph, Labels(database, caller, agent_id, query), query)
    if query.node is None:
        await view.show_newest()
    else:
        await view.walk(query.node, 1 if query.hops is None else query.hops)
    return view.result()


class _View:
    def __init__(self, database: Database, graph: Graph, labels: Labels, query: GraphQuery) -> None:
        self._database, self._graph, self._labels = database, graph, labels
        self._limit = query.limit
        self._node_types = query.wanted_nodes()
        self._edge_types = query.wanted_edges()
        self._items: dict[UUID, Item] = {}
        self._entities: dict[UUID, Entity] = {}  # by the node of each of their names
        self._audiences: set[UUID] = set()
        self._edges: set[Edge] = set()
        self._shown: dict[UUID, Node] = {}
        self._truncated = False

    async def show_newest(self) -> None:
        """Each item brings its entities along, so that the view is whole wherever the limit cuts it."""
        if self._node_types == {NodeType.ENTITY}:
            ids = await self._labels.newest_mentioning(self._limit * 4)  # an entity has several names
            self._truncated = len(ids) == self._limit * 4
        else:
            ids = await self._labels.newest(self._node_types, self._limit + 1)
        await self._load(ids)
        for item in (self._items[key] for key in ids if key in self._items):
            self._show([item.node.id, *sorted(item.mentions)])
        await self._read_edges(self._shown)

    async def walk(self, start: UUID, hops: int) -> None:
        """Breadth first and along edges both ways, so the limit cuts off the furthest nodes."""
        node = await self._find(start)
        self._shown[node.id] = node
        frontier = [node.id]
        for _ in range(hops):
            edges = await self._read_edges(frontier, through_entities=True)
            await self._load({end for edge in edges for end in (edge.source, edge.target)})
            ends = {end for link in self._links(edges) for end in (link.source, link.target)}
            frontier = self._show(sorted(ends, reverse=True))
        await self._read_edges(frontier)

    def result(self) -> GraphView:
        links = (link for link in self._links(self._edges) if {link.source, link.target} <= self._shown.keys())
        return GraphView(list(self._shown.values()), sorted(links), self._truncated)

    async def _find(self, start: UUID) -> Node:
        start = await self._labels.current_id(start)
        await self._load([start])
        if start not in self._items:
            await self._load_entities(await audiences_of(self._database, start))
        node = self._node(start)
        if node and (start in self._items or await self._labels.is_mentioned(self._entities[start].nodes)):
            return node
        raise NotFound("This agent's graph has no such node, or the filters leave it out.")

    async def _read_edges(self, nodes: Iterable[UUID], *, through_entities: bool = False) -> list[Edge]:
        """Only items have outgoing edges, so entities need reading only to find more items."""
        ids: set[UUID] = set()
        for node in nodes:
            if node in self._items:
                ids.add(node)
            elif through_entities:
                ids |= self._entities[node].nodes
        edges = await self._graph.touching(ids, self._edge_types, fan_out := max(self._limit, _LEAST_FAN_OUT))
        if through_entities and max(Counter(edge.target for edge in edges).values(), default=0) >= fan_out:
            self._truncated = True
        self._edges.update(edges)
        return edges

    async def _load(self, ids: Iterable[UUID]) -> None:
        items = await self._labels.items(set(ids) - self._items.keys() - self._entities.keys())
        self._items |= items
        if NodeType.ENTITY in self._node_types:
            await self._load_entities({item.audience_id for item in items.values() if item.mentions})

    async def _load_entities(self, audiences: Collection[UUID]) -> None:
        self._entities |= await load_entities(self._database, set(audiences) - self._audiences)
        self._audiences.update(audiences)

    def _links(self, edges: Iterable[Edge]) -> set[Link]:
        """The edges that Postgres bears out, with each name's node replaced by its entity's."""
        links = set()
        for source, kind, target in edges:
            if source not in self._items:
                continue
            if kind is not EdgeType.MENTIONS and target in self._items:
                links.add(Link(source, target, kind))
            elif target in self._items[source].mentions and target in self._entities:
                links.add(Link(source, self._entities[target].id, kind))
        return links

    def _node(self, key: UUID) -> Node | None:
        if entity := self._entities.get(key):
            return Node(id=entity.id, type=NodeType.ENTITY, label=entity.name, aliases=entity.aliases)
        return self._items[key].node if key in self._items else None

    def _show(self, ids: Iterable[UUID]) -> list[UUID]:
        """Returns those that are new, and that there was room for."""
        added = []
        for node in filter(None, map(self._node, ids)):
            if node.id in self._shown or node.type not in self._node_types:
                continue
            if len(self._shown) == self._limit:
                self._truncated = True
                break
            self._shown[node.id] = node
            added.append(node.id)
        return added
