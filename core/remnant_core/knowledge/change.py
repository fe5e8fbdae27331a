"""Change a knowledge graph. Each call is one batch of facts or retractions, so it commits whole."""

from collections.abc import Iterable
from uuid import UUID

from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.errors import NotFound, TooLarge
from remnant_core.facts.requests import FactBatch, NewFact
from remnant_core.facts.write import write_facts
from remnant_core.knowledge import shapes
from remnant_core.knowledge.read import Node, StoredGraph, load_graph
from remnant_core.knowledge.wording import entity_facts, link_fact, observation_fact
from remnant_core.postgres.database import Database

_MOST_FACTS = 4 * limits.BATCH_ITEMS


async def create_entities(database: Database, caller: Caller, request: shapes.NewEntities) -> shapes.CreatedEntities:
    graph = await _open(database, caller, request)
    taken = {key for key, node in graph.nodes.items() if node.own_facts}
    created = []
    for entity in request.entities:
        if (key := graph.node_key(entity.name)) not in taken:
            taken.add(key)
            observations = _unseen(graph, entity.name, entity.observations, set())
            created.append(shapes.Entity(entity.name.strip(), entity.entity_type.strip(), observations))
    await _state(database, caller, [fact for entity in created for fact in entity_facts(request, entity)])
    return shapes.CreatedEntities(created)


async def create_relations(database: Database, caller: Caller, request: shapes.Links) -> shapes.CreatedLinks:
    graph = await _open(database, caller, request)
    seen = set(map(graph.link_key, graph.links.values()))
    created = []
    for index, link in enumerate(request.relations):
        source = _node(graph, link.source, f"relations[{index}].from")
        target = _node(graph, link.target, f"relations[{index}].to")
        if (key := graph.link_key(link)) not in seen:
            seen.add(key)
            created.append(shapes.Link(source.name, target.name, link.relation_type.strip()))
    await _state(database, caller, [link_fact(request, link) for link in created])
    return shapes.CreatedLinks(created)


async def add_observations(database: Database, caller: Caller, request: shapes.Additions) -> shapes.AddedObservations:
    graph = await _open(database, caller, request)
    nodes = [
        _node(graph, addition.entity_name, f"observations[{index}].entityName")
        for index, addition in enumerate(request.observations)
    ]
    named = {node.name: node for node in nodes}
    seen = {graph.observation_key(name, text) for name, node in named.items() for text in node.observations.values()}
    results = [
        shapes.Added(node.name, _unseen(graph, node.name, addition.contents, seen))
        for node, addition in zip(nodes, request.observations, strict=True)
    ]
    facts = [observation_fact(request, one.entity_name, text) for one in results for text in one.added_observations]
    await _state(database, caller, facts)
    return shapes.AddedObservations(results)


async def delete_entities(database: Database, caller: Caller, request: shapes.EntityNames) -> shapes.Deleted:
    graph = await _open(database, caller, request)
    keys = set(map(graph.node_key, request.entity_names))
    nodes = [graph.nodes[key] for key in keys if key in graph.nodes]
    own = [fact_id for node in nodes for fact_id in (*node.own_facts, *node.observations)]
    await _retract(database, caller, [*own, *graph.touching(keys)])
    return _deleted(len(nodes), len(keys), "entities")


async def delete_observations(database: Database, caller: Caller, request: shapes.Deletions) -> shapes.Deleted:
    graph = await _open(database, caller, request)
    keys = {graph.observation_key(one.entity_name, text) for one in request.deletions for text in one.observations}
    named = {graph.node_key(one.entity_name) for one in request.deletions}
    found = [
        fact_id
        for node in (graph.nodes[key] for key in named if key in graph.nodes)
        for fact_id, text in node.observations.items()
        if graph.observation_key(node.name, text) in keys
    ]
    await _retract(database, caller, found)
    return _deleted(len(found), len(keys), "observations")


async def delete_relations(database: Database, caller: Caller, request: shapes.Links) -> shapes.Deleted:
    graph = await _open(database, caller, request)
    keys = set(map(graph.link_key, request.relations))
    found = [fact_id for fact_id, link in graph.links.items() if graph.link_key(link) in keys]
    await _retract(database, caller, found)
    return _deleted(len(found), len(keys), "relations")


async def _open(database: Database, caller: Caller, place: shapes.Place) -> StoredGraph:
    caller.check_write(place.scope)
    return await load_graph(database, caller, place)


def _node(graph: StoredGraph, name: str, field: str) -> Node:
    if node := graph.nodes.get(graph.node_key(name)):
        return node
    raise NotFound(f"The entity in {field} was not found. Create it first. Nothing was written.")


def _unseen(graph: StoredGraph, name: str, texts: Iterable[str], seen: set[UUID]) -> list[str]:
    fresh = []
    for text in filter(None, map(str.strip, texts)):
        if (key := graph.observation_key(name, text)) not in seen:
            seen.add(key)
            fresh.append(text)
    return fresh


async def _state(database: Database, caller: Caller, facts: list[NewFact]) -> None:
    if len(facts) > _MOST_FACTS:
        raise TooLarge(f"A call may add {_MOST_FACTS} entities and observations, and this has {len(facts)}. Split it.")
    if facts:
        await write_facts(database, caller, FactBatch(memories=facts))


async def _retract(database: Database, caller: Caller, fact_ids: list[UUID]) -> None:
    if fact_ids:
        await write_facts(database, caller, FactBatch(retract=list(fact_ids)))


def _deleted(found: int, asked: int, what: str) -> shapes.Deleted:
    rest = "" if found == asked else " The others were not found."
    return shapes.Deleted(True, f"Deleted {found} of {asked} {what}.{rest}")
