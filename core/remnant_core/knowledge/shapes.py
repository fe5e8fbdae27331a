"""What the nine operations take and give. The wire names are those of the reference server."""

from typing import Annotated

from msgspec import Meta, Struct, field

from remnant_core import limits
from remnant_core.fields import Request
from remnant_core.scopes import Scope, ScopeIds

Name = Annotated[str, Meta(max_length=limits.ID_CHARS)]
Text = Annotated[str, Meta(max_length=limits.FACT_CHARS)]
_FEW = Meta(max_length=limits.BATCH_ITEMS)


class Place(ScopeIds, kw_only=True, frozen=True):
    """Which graph: there is one for each scope and its ids."""

    scope: Scope = Scope.USER


class Entity(Request, frozen=True, omit_defaults=False):
    name: Name
    entity_type: Annotated[Name, Meta(description="Such as person, service or event.")] = field(name="entityType")
    observations: Annotated[list[Text], _FEW, Meta(description="One statement each.")] = []


class Link(Request, frozen=True):
    """A directed relation between two entities."""

    source: Name = field(name="from")
    target: Name = field(name="to")
    relation_type: Annotated[Name, Meta(description="In the active voice: works_at.")] = field(name="relationType")


class Addition(Request, frozen=True):
    entity_name: Name = field(name="entityName")
    contents: Annotated[list[Text], _FEW]


class Deletion(Request, frozen=True):
    entity_name: Name = field(name="entityName")
    observations: Annotated[list[Text], _FEW]


class NewEntities(Place, kw_only=True, frozen=True):
    entities: Annotated[list[Entity], _FEW]


class Links(Place, kw_only=True, frozen=True):
    relations: Annotated[list[Link], _FEW]


class Additions(Place, kw_only=True, frozen=True):
    observations: Annotated[list[Addition], _FEW]


class Deletions(Place, kw_only=True, frozen=True):
    deletions: Annotated[list[Deletion], _FEW]


class EntityNames(Place, kw_only=True, frozen=True):
    entity_names: Annotated[list[Name], _FEW] = field(name="entityNames")


class NodeNames(Place, kw_only=True, frozen=True):
    names: Annotated[list[Name], _FEW]


class NodeSearch(Place, kw_only=True, frozen=True):
    query: Text


class KnowledgeGraph(Struct, frozen=True):
    entities: list[Entity]
    relations: list[Link]


class CreatedEntities(Struct, frozen=True):
    entities: list[Entity]


class CreatedLinks(Struct, frozen=True):
    relations: list[Link]


class Added(Struct, frozen=True, rename="camel"):
    entity_name: str
    added_observations: list[str]


class AddedObservations(Struct, frozen=True):
    results: list[Added]


class Deleted(Struct, frozen=True):
    success: bool
    message: str
