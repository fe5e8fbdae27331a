"""Entities: an audience's names, grouped by what they stand for.

The graph has a node for each name. Aliases are joined here, when they are read, so a name that arrives or is erased
regroups the others with no rewrite of any edge, and no record of the grouping is left to erase.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import UUID

from msgspec import Struct

from remnant_core.graph.names import name_key, resolve
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)


class Entity(Struct, frozen=True):
    id: UUID  # the node of its fullest name
    name: str
    aliases: tuple[str, ...]
    nodes: frozenset[UUID]


class _Spelling(Struct, frozen=True):
    node: UUID
    name: str
    uses: int


async def load_entities(database: Database, audiences: Collection[UUID]) -> dict[UUID, Entity]:
    """By the node of each of their names. Whoever sees one memory of an audience sees all of them."""
    by_audience = defaultdict[UUID, list[_Spelling]](list)
    for audience_id, *spelling in await database.fetch(SQL["spellings"], list(audiences)) if audiences else ():
        by_audience[audience_id].append(_Spelling(*spelling))
    entities = []
    for spellings in by_audience.values():
        entities += await asyncio.to_thread(_group, spellings)  # an old audience has tens of thousands
    return {node: entity for entity in entities for node in entity.nodes}


async def audiences_of(database: Database, node: UUID) -> list[UUID]:
    """The one audience that mentions a name's node, or none."""
    return [row[0] for row in await database.fetch(SQL["audience"], node)]


def _group(spellings: list[_Spelling]) -> list[Entity]:
    entity_of = resolve(spelling.name for spelling in spellings)
    groups = defaultdict[str, list[_Spelling]](list)
    for spelling in spellings:
        groups[entity_of[name_key(spelling.name)]].append(spelling)
    return [_entity(key, group) for key, group in groups.items()]


def _entity(key: str, spellings: Iterable[_Spelling]) -> Entity:
    def rank(spelling: _Spelling) -> tuple[bool, bool, bool, int, int, str]:
        name = spelling.name
        plain_case = name.islower() or name.isupper()
        return name_key(name) != key, name.endswith(("'s", "’s")), plain_case, -spelling.uses, len(name), name

    best, *others = ranked = sorted(spellings, key=rank)
    return Entity(best.node, best.name, tuple(sorted(s.name for s in others)), frozenset(s.node for s in ranked))
