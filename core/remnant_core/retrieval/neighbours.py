"""What the graph adds to the best episodes: the turns around them, and others that name the same things."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from msgspec import Struct

from remnant_core.retrieval.ranking import Breadth
from remnant_core.stores.graph import EdgeType, Graph

# A name that this many memories hold says little about any two of them.
_COMMON = 5
_ENTITIES = 8


class Neighbourhood(Struct, frozen=True):
    following: dict[UUID, UUID] = {}  # an episode, and the next in its session
    sharing: dict[UUID, list[UUID]] = {}  # an episode or a fact, and the seeds that it shares a rare entity with

    @property
    def nodes(self) -> set[UUID]:
        return {*self.following, *self.following.values(), *self.sharing}


async def expand(graph: Graph, seeds: Sequence[UUID], breadth: Breadth) -> Neighbourhood:
    if not seeds:
        return Neighbourhood()
    chains, sharing = await asyncio.gather(
        graph.chains(seeds[: breadth.expanded], breadth.steps), _sharing(graph, seeds[: breadth.entity_seeds])
    )
    return Neighbourhood({edge.source: edge.target for edge in sorted(chains)}, sharing)


async def _sharing(graph: Graph, seeds: Sequence[UUID]) -> dict[UUID, list[UUID]]:
    named_by, mentions, sharing = (defaultdict[UUID, list[UUID]](list) for _ in range(3))
    for edge in await graph.touching(seeds, [EdgeType.MENTIONS], _ENTITIES) if seeds else ():
        named_by[edge.target].append(edge.source)
    for edge in await graph.touching(named_by, [EdgeType.MENTIONS], _COMMON) if named_by else ():
        mentions[edge.target].append(edge.source)
    for entity, items in mentions.items():
        for item in items if len(items) < _COMMON else ():
            sharing[item] += [seed for seed in named_by[entity] if seed != item]
    return {item: others for item, others in sharing.items() if others}
