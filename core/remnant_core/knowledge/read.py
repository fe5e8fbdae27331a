"""Read a knowledge graph from the current facts of one scope."""

from collections.abc import Callable
from functools import cache
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.facts.slots import SlotKey, slot_id, slot_key, value_id
from remnant_core.knowledge.shapes import Entity, KnowledgeGraph, Link, NodeNames, NodeSearch, Place
from remnant_core.knowledge.wording import HAS_OBSERVATION, MARK, Piece
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class Node(Struct):
    name: str
    entity_type: str = ""
    # More than one where two callers created the entity at once, with different types.
    own_facts: list[UUID] = []
    observations: dict[UUID, str] = {}


class StoredGraph:
    """Things are the same here when they are the same to the facts beneath, which go by wording."""

    def __init__(self, caller: Caller, audience_id: UUID) -> None:
        self._tenant, self._audience_id = caller.tenant, audience_id
        self.nodes: dict[UUID, Node] = {}
        self.links: dict[UUID, Link] = {}
        self.node_key: Callable[[str], UUID] = cache(
            lambda name: slot_id(caller.tenant, audience_id, name, HAS_OBSERVATION)
        )

    def observation_key(self, name: str, text: str) -> UUID:
        return value_id(self._tenant, self.node_key(name), text)

    def link_key(self, link: Link) -> SlotKey:
        return slot_key(self._tenant, self._audience_id, "", link.source, link.relation_type, link.target)

    def touching(self, keys: set[UUID]) -> dict[UUID, Link]:
        return {
            fact_id: link
            for fact_id, link in self.links.items()
            if self.node_key(link.source) in keys or self.node_key(link.target) in keys
        }

    def view(self, keys: set[UUID] | None = None) -> KnowledgeGraph:
        """These entities, and every relation that one of them is in."""
        entities = [
            Entity(node.name, node.entity_type, list(node.observations.values()))
            for key, node in self.nodes.items()
            if keys is None or key in keys
        ]
        return KnowledgeGraph(entities, list((self.links if keys is None else self.touching(keys)).values()))


async def load_graph(database: Database, caller: Caller, place: Place) -> StoredGraph:
    address, tenant = caller.address(place), caller.tenant
    audience_id = tenant.audience_id(address, place.scope)
    graph = StoredGraph(caller, audience_id)
    rows = await database.fetch(SQL["pieces"], tenant.stream_id(address, place.scope), audience_id, MARK)
    for fact_id, piece, subject, predicate, value in rows:
        if piece == Piece.RELATION:
            graph.links[fact_id] = Link(subject, value, predicate)
        elif piece in (Piece.ENTITY, Piece.OBSERVATION):
            # Observations whose entity's own fact was erased are still recalled, so they stay in view.
            node = graph.nodes.setdefault(graph.node_key(subject), Node(subject))
            if piece == Piece.OBSERVATION:
                node.observations[fact_id] = value
            else:
                node.entity_type = node.entity_type or value
                node.own_facts.append(fact_id)
    return graph


async def read_graph(database: Database, caller: Caller, request: Place) -> KnowledgeGraph:
    return (await load_graph(database, caller, request)).view()


async def open_nodes(database: Database, caller: Caller, request: NodeNames) -> KnowledgeGraph:
    graph = await load_graph(database, caller, request)
    return graph.view({graph.node_key(name) for name in request.names} & graph.nodes.keys())


async def search_nodes(database: Database, caller: Caller, request: NodeSearch) -> KnowledgeGraph:
    """Word by word, so it finds all that the reference server's search for the whole text does, and more."""
    graph, words = await load_graph(database, caller, request), set(request.query.casefold().split())

    def matches(node: Node) -> bool:
        text = " ".join([node.name, node.entity_type, *node.observations.values()]).casefold()
        return all(word in text for word in words)

    return graph.view({key for key, node in graph.nodes.items() if matches(node)})
