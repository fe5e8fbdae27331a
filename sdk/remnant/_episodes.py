"""`client.episodes`: what was said and done."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from remnant._calls import Call, keyed, segment
from remnant._operations import Operations, Transport, operation
from remnant.types import (
    Episode,
    EpisodeBatch,
    EpisodeFields,
    EpisodeFilters,
    EpisodePage,
    EpisodeReceipt,
    Erasure,
    NewEpisode,
)


class Episodes(Operations[Transport]):
    @operation
    def write(self, content: str | None = None, **fields: Unpack[EpisodeFields]) -> Call[EpisodeReceipt]:
        """Store `content`, or one turn's `messages`. It is committed when this returns."""
        return Call("POST", "/episodes", EpisodeReceipt, keyed({"content": content, **fields}), idempotent=True)

    @operation
    def write_batch(self, episodes: Iterable[NewEpisode]) -> Call[EpisodeBatch]:
        """Store up to 500 episodes, all or none. A refusal's `errors` name the items at fault."""
        body = {"episodes": [keyed(episode) for episode in episodes]}
        return Call("POST", "/episodes/batch", EpisodeBatch, body, idempotent=True)

    @operation
    def get(self, episode_id: str) -> Call[Episode]:
        return Call("GET", f"/episodes/{segment(episode_id)}", Episode)

    @operation
    def list(self, **filters: Unpack[EpisodeFilters]) -> Call[EpisodePage]:
        """One page, newest first."""
        return Call("GET", "/episodes", EpisodePage, params=filters)

    @operation
    def mark_consolidated(self, episode_id: str, semantic_ids: Sequence[str]) -> Call[Episode]:
        """For a consolidator of your own: record which facts came of an episode."""
        body = {"semantic_ids": semantic_ids}
        return Call("PATCH", f"/episodes/{segment(episode_id)}/consolidated", Episode, body, idempotent=True)

    @operation
    def erase(self, episode_id: str) -> Call[Erasure]:
        """Erase an episode for good, and the facts that rest on it alone."""
        return Call("DELETE", f"/episodes/{segment(episode_id)}", Erasure)
