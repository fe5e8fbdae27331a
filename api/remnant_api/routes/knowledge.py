"""The knowledge graph: one route for each of the MCP tools, under its name."""

from litestar import post
from litestar.params import JSONBody

from remnant_api.request import ApiRequest
from remnant_core.auth.caller import KeyRole
from remnant_core.knowledge import change, read, shapes


@post("/knowledge/create_entities", status_code=200)
async def create_entities(request: ApiRequest, data: JSONBody[shapes.NewEntities]) -> shapes.CreatedEntities:
    """Create entities. Those whose names are taken are skipped."""
    return await change.create_entities(request.database, request.caller, data)


@post("/knowledge/create_relations", status_code=200)
async def create_relations(request: ApiRequest, data: JSONBody[shapes.Links]) -> shapes.CreatedLinks:
    """Relate entities that exist. Repeats are skipped."""
    return await change.create_relations(request.database, request.caller, data)


@post("/knowledge/add_observations", status_code=200)
async def add_observations(request: ApiRequest, data: JSONBody[shapes.Additions]) -> shapes.AddedObservations:
    """Add observations to entities that exist. Repeats are skipped."""
    return await change.add_observations(request.database, request.caller, data)


@post("/knowledge/delete_entities", status_code=200)
async def delete_entities(request: ApiRequest, data: JSONBody[shapes.EntityNames]) -> shapes.Deleted:
    """Retract entities, with their observations and relations."""
    return await change.delete_entities(request.database, request.caller, data)


@post("/knowledge/delete_observations", status_code=200)
async def delete_observations(request: ApiRequest, data: JSONBody[shapes.Deletions]) -> shapes.Deleted:
    """Retract observations."""
    return await change.delete_observations(request.database, request.caller, data)


@post("/knowledge/delete_relations", status_code=200)
async def delete_relations(request: ApiRequest, data: JSONBody[shapes.Links]) -> shapes.Deleted:
    """Retract relations."""
    return await change.delete_relations(request.database, request.caller, data)


@post("/knowledge/read_graph", status_code=200, role=KeyRole.READ)
async def read_graph(request: ApiRequest, data: JSONBody[shapes.Place]) -> shapes.KnowledgeGraph:
    """Every entity and relation."""
    return await read.read_graph(request.database, request.caller, data)


@post("/knowledge/search_nodes", status_code=200, role=KeyRole.READ)
async def search_nodes(request: ApiRequest, data: JSONBody[shapes.NodeSearch]) -> shapes.KnowledgeGraph:
    """The entities that hold every word of a query, and their relations."""
    return await read.search_nodes(request.database, request.caller, data)


@post("/knowledge/open_nodes", status_code=200, role=KeyRole.READ)
async def open_nodes(request: ApiRequest, data: JSONBody[shapes.NodeNames]) -> shapes.KnowledgeGraph:
    """Entities by name, and their relations."""
    return await read.open_nodes(request.database, request.caller, data)


routes = [
    create_entities,
    create_relations,
    add_observations,
    delete_entities,
    delete_observations,
    delete_relations,
    read_graph,
    search_nodes,
    open_nodes,
]
