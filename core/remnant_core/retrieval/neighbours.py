"""What the graph adds to the best episodes: the turns around them, and others that name the same things."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from uuid import UUID

from msgspec import Struct

from remnant_core.retrieval.ranking import Breadth
from remnant_core.stores.graph import EdgeType, Graph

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
    naming = seeds[: breadth.entity_seeds]
    following, mentions = {}, defaultdict[UUID, list[UUID]](list)
    for source, kind, target in sorted(await graph.around(seeds[: breadth.expanded], breadth.steps, naming, _RARE)):
        if kind is EdgeType.FOLLOWED_BY:
            following[source] = target
        else:
            mentions[target].append(source)
    sharing = defaultdict[UUID, list[UUID]](list)
    for items in list(mentions.values())[:_ENTITIES]:
        for item, seed in permutations(items, 2):
            if seed in naming:
                sharing[item].append(seed)
    return Neighbourhood(following, dict(sharing))
