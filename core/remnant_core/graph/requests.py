"""What callers ask of the graph route, and what they get."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, TypeVar
from uuid import UUID

from msgspec import Meta, Struct, field

from remnant_core.errors import Invalid
from remnant_core.facts.model import Status
from remnant_core.fields import Id, Request, SessionId
from remnant_core.scopes import Scope
from remnant_core.stores.graph import EdgeType

Kind = TypeVar("Kind", bound=StrEnum)
MOST_NODES = 5000
MOST_HOPS = 5


class NodeType(StrEnum):
    EPISODE = "episode"
    FACT = "fact"
    ENTITY = "entity"


class GraphQuery(Request, kw_only=True, frozen=True):
    user_id: Id | None = None
    session_id: SessionId | None = None
    project_id: Id | None = None
    scope: Scope | None = None
    active: Annotated[bool, Meta(description="Only facts that hold now, or only those that do not.")] | None = None
    node_types: Annotated[str, Meta(description=f"Some of {','.join(NodeType)}.")] = ""
    edge_types: Annotated[str, Meta(description=f"Some of {','.join(EdgeType)}.")] = ""
    node: Annotated[UUID, Meta(description="Walk from this episode, fact or entity.")] | None = None
    hops: Annotated[int, Meta(ge=0, le=MOST_HOPS)] | None = None
    limit: Annotated[int, Meta(ge=1, le=MOST_NODES, description="The most nodes to return.")] = 200

    def wanted_nodes(self) -> set[NodeType]:
        return _choose(NodeType, self.node_types, "node_types")

    def wanted_edges(self) -> set[EdgeType]:
        return _choose(EdgeType, self.edge_types, "edge_types")


def _choose(kind: type[Kind], listed: str, name: str) -> set[Kind]:
    try:
        return {kind(word) for word in listed.lower().replace(",", " ").split()} or set(kind)
    except ValueError:
        raise Invalid(f"The field {name} takes some of {', '.join(kind)}, with commas between them.") from None


class Node(Struct, kw_only=True, frozen=True, omit_defaults=True):
    id: UUID
    type: NodeType
    label: str
    at: datetime | None = None  # when an episode occurred, or a fact began to hold
    status: Status | None = None  # a fact's
    aliases: tuple[str, ...] | None = None  # an entity's other names


class Link(Struct, frozen=True, order=True):
    source: UUID = field(name="from")
    target: UUID = field(name="to")
    type: EdgeType


class GraphView(Struct, frozen=True):
    nodes: list[Node]
    edges: list[Link]
    truncated: bool  # there is more than `limit` allowed
