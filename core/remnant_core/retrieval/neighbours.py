"""What the graph adds to the best episodes: the turns around them, and others that name the same things."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from uuid import UUID

from msgspec import Struct

from remnant_core.retrieval.ranking import Breadth
from remnant_core.stores.graph import Graph

# A name that more memories than this hold says little about any two of them.
_RARE = 4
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
    mentions, sharing = defaultdict[UUID, list[UUID]](list), defaultdict[UUID, list[UUID]](list)
    for edge in sorted(await graph.rare_mentions(seeds, _RARE)) if seeds else ():
        mentions[edge.target].append(edge.source)
    for items in list(mentions.values())[:_ENTITIES]:
        for item, seed in permutations(items, 2):
            if seed in seeds:
                sharing[item].append(seed)
    return dict(sharing)
