"""The nine tools of the reference MCP memory server, under its names and with its arguments."""

from collections.abc import Awaitable, Callable
from typing import Any

from remnant_api.mcp.tool import Arguments, Effect, Tool
from remnant_core.auth.caller import Caller
from remnant_core.knowledge import change, read, shapes
from remnant_core.postgres.database import Database


def _tool(
    run: Callable[[Database, Caller, Arguments], Awaitable[object]], kind: type[Arguments], effect: Effect, text: str
) -> Tool[Arguments]:
    return Tool(
        run.__name__,
        text,
        effect,
        kind,
        lambda services, caller, arguments: run(services.database, caller, arguments),
        unlisted=shapes.Place.__struct_fields__,
    )


TOOLS: list[Tool[Any]] = [
    _tool(
        change.create_entities,
        shapes.NewEntities,
        Effect.ADDS,
        "Add entities to the knowledge graph. One whose name is taken is skipped: use add_observations for it.",
    ),
    _tool(change.create_relations, shapes.Links, Effect.ADDS, "Add directed relations between entities that exist."),
    _tool(change.add_observations, shapes.Additions, Effect.ADDS, "Add statements to entities that exist."),
    _tool(
        change.delete_entities,
        shapes.EntityNames,
        Effect.REMOVES,
        "Take entities out of the knowledge graph, with their observations and relations.",
    ),
    _tool(change.delete_observations, shapes.Deletions, Effect.REMOVES, "Take statements off their entities."),
    _tool(change.delete_relations, shapes.Links, Effect.REMOVES, "Take relations out of the knowledge graph."),
    _tool(read.read_graph, shapes.Place, Effect.READS, "The whole knowledge graph. It may be long."),
    _tool(
        read.search_nodes,
        shapes.NodeSearch,
        Effect.READS,
        "The entities whose name, type and observations hold every word of the query, with their relations.",
    ),
    _tool(read.open_nodes, shapes.NodeNames, Effect.READS, "The entities of these names, with their relations."),
]
