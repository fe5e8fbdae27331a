"""A retrieval's hits as the text and metadata that frameworks pass around."""

from typing import Any, NamedTuple

from remnant.types import EpisodeHit, FactHit, Retrieval

_WHOLE_CHARS = 2000


class Recalled(NamedTuple):
    id: str
    text: str
    metadata: dict[str, Any]
    in_prompt: bool


def recalled(found: Retrieval | None) -> list[Recalled]:
    """Facts, then episodes, each best first. Their scores are on different scales."""
    return [*map(_fact, found.semantic_memories), *map(_episode, found.episodes)] if found else []


def _fact(hit: FactHit) -> Recalled:
    own = {"type": "fact", "id": hit.semantic_id, "score": hit.score, "at": hit.valid_from.isoformat()}
    return Recalled(hit.semantic_id, hit.fact, hit.metadata | own, hit.in_prompt)


def _episode(hit: EpisodeHit) -> Recalled:
    episode, text = hit.episode, hit.episode.raw_content
    labels = {name: value for name in ("kind", "title", "tags", "source") if (value := getattr(episode, name))}
    own = {"type": "episode", "id": episode.episode_id, "score": hit.score, "at": episode.occurred_at.isoformat()}
    shown = text if len(text) <= _WHOLE_CHARS else text[slice(*hit.span)]
    shown = f"[past, since superseded] {shown}" if hit.outdated else shown
    return Recalled(episode.episode_id, shown, episode.metadata | labels | own, hit.in_prompt)
