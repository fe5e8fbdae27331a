"""Read all that a vault shows from the API."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from remnant import NotFoundError, PermissionDeniedError, Remnant
from remnant.types import Conflict, Episode, Fact, Node
from remnant_cli.maintenance.bars import bar
from remnant_core import limits
from remnant_core.graph.requests import MOST_NODES

Item = TypeVar("Item")


@dataclass
class Memories:
    """Each dict is keyed by id. An id that one of them names may be missing from the others."""

    episodes: dict[str, Episode]
    facts: dict[str, Fact]
    conflicts: dict[str, Conflict]
    quotes: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # by fact and episode
    entities: dict[str, Node] = field(default_factory=dict)
    mentions: set[tuple[str, str]] = field(default_factory=set)  # a memory and an entity
    has_all_mentions: bool = True


def read_memories(client: Remnant, agent: str | None, user: str | None) -> Memories:
    def episodes(offset: int, limit: int) -> list[Episode]:
        return client.episodes.list(agent_id=agent, user_id=user, order="oldest", offset=offset, limit=limit).episodes

    def facts(offset: int, limit: int) -> list[Fact]:
        return client.facts.list(
            agent_id=agent, user_id=user, mode="history", order="oldest", offset=offset, limit=limit
        ).memories

    def conflicts(offset: int, limit: int) -> list[Conflict]:
        return client.conflicts.list(agent_id=agent, user_id=user, offset=offset, limit=limit).conflicts

    memories = Memories(
        facts=_every(facts, lambda fact: fact.semantic_id),
        episodes=_every(episodes, lambda episode: episode.episode_id),
        conflicts=_every(conflicts, lambda conflict: conflict.conflict_id),
    )
    _read_quotes(client, memories)
    _read_entities(client, memories)
    return memories


def _every(read: Callable[[int, int], Sequence[Item]], id_of: Callable[[Item], str]) -> dict[str, Item]:
    """Pages overlap by one item. Where that one is new, an erasure has moved the rest up, so the reading steps back."""
    found: dict[str, Item] = {}
    offset, step = 0, limits.PAGE_ITEMS - 1
    while True:
        page = read(offset, limits.PAGE_ITEMS)
        if offset and not (page and id_of(page[0]) in found):
            offset -= step
            continue
        found |= {id_of(item): item for item in page}
        if len(page) < limits.PAGE_ITEMS:
            return found
        offset += step


def _read_quotes(client: Remnant, memories: Memories) -> None:
    cited = [key for key, fact in memories.facts.items() if fact.source_episode_ids]
    with bar("Reading evidence", len(cited), "facts") as advance:
        for key in cited:
            try:
                sources = client.facts.explain(key).sources
            except NotFoundError:  # erased since it was listed
                del memories.facts[key]
            else:
                memories.quotes |= {(key, source.episode_id): source.quotes for source in sources}
            advance(1)


def _read_entities(client: Remnant, memories: Memories) -> None:
    """The graph route is bounded, so each writer's facts and episodes are asked for apart."""
    parts = {(fact.agent_id, fact.user_id, "fact") for fact in memories.facts.values()}
    parts |= {(episode.agent_id, episode.user_id, "episode") for episode in memories.episodes.values()}
    for agent, user, kind in sorted(parts):
        # A bound key sees what others wrote to shared scopes, and may not ask for their graphs.
        with suppress(NotFoundError, PermissionDeniedError):
            graph = client.graph(
                agent, user_id=user, node_types=f"{kind},entity", edge_types="mentions", limit=MOST_NODES
            )
            nodes = {node.id: node for node in graph.nodes}
            for edge in graph.edges:
                if edge.source in memories.facts or edge.source in memories.episodes:
                    memories.mentions.add((edge.source, edge.target))
                    memories.entities[edge.target] = nodes[edge.target]
            memories.has_all_mentions &= not graph.truncated
