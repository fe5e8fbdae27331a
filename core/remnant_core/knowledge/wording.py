"""Entities, observations and relations as facts. Pure."""

from enum import StrEnum

from remnant_core import limits
from remnant_core.errors import Invalid
from remnant_core.facts.model import FactType
from remnant_core.facts.requests import NewFact
from remnant_core.knowledge.shapes import Entity, Link, Place

# The key in a fact's metadata that makes it part of the graph.
MARK = "knowledge_graph"
HAS_TYPE, HAS_OBSERVATION = "has entity type", "has observation"


class Piece(StrEnum):
    ENTITY = "entity"
    OBSERVATION = "observation"
    RELATION = "relation"


def entity_facts(place: Place, entity: Entity) -> list[NewFact]:
    """The entity's own fact, then its observations."""
    name, kind = _required(entity.name, "An entity's name"), entity.entity_type.strip()
    own = _fact(place, Piece.ENTITY, f"{name} ({kind})" if kind else name, name, HAS_TYPE, kind)
    return [own, *(observation_fact(place, name, text) for text in entity.observations if text.strip())]


def observation_fact(place: Place, name: str, text: str) -> NewFact:
    return _fact(place, Piece.OBSERVATION, f"{name}: {text.strip()}", name, HAS_OBSERVATION, text)


def link_fact(place: Place, link: Link) -> NewFact:
    source, target = _required(link.source, "A relation's from"), _required(link.target, "A relation's to")
    verb = _required(link.relation_type, "A relation's relationType")
    return _fact(place, Piece.RELATION, f"{source} {verb.replace('_', ' ')} {target}", source, verb, target)


def _required(text: str, what: str) -> str:
    if not text.strip():
        raise Invalid(f"{what} is blank.")
    return text.strip()


def _fact(place: Place, piece: Piece, sentence: str, subject: str, predicate: str, value: str) -> NewFact:
    return NewFact(
        **{field: getattr(place, field) for field in Place.__struct_fields__},
        # Only the name in front can take the sentence over the limit. The object keeps the whole text.
        fact=sentence[: limits.FACT_CHARS],
        subject=subject,
        predicate=predicate,
        object=value,
        fact_type=FactType.RELATIONSHIP if piece is Piece.RELATION else FactType.FACTUAL,
        metadata={MARK: piece.value},
    )
