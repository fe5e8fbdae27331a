"""Show an agent's graph."""

from litestar import get

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.graph.requests import GraphQuery, GraphView
from remnant_core.graph.view import view_graph


@get("/graph/{agent_id:path}", operation_class=with_query(GraphQuery))
async def read(request: ApiRequest) -> GraphView:
    """An agent's newest episodes and facts with their entities and edges, or those within some hops of a node."""
    query = request.query(GraphQuery)
    return await view_graph(request.database, request.services.graph, request.caller, request.path_agent_id, query)


routes = [read]
