"""The ranking's weights and sizes. They are data: `ranking.json`, which `benchmarks/fit.py` writes."""

from pathlib import Path

import msgspec
import structlog
from msgspec import Struct

from remnant_core.errors import Misconfigured

DEFAULT_FILE = Path(__file__).with_suffix(".json")

Weights = dict[str, float]

_OF_TEXT = {"dense", "keyword", "late", "literal"}
FACT_FEATURES = _OF_TEXT | {"source"}
EPISODE_FEATURES = (
    _OF_TEXT
    | {"late_before", "late_session", "keyword_around", "keyword_session", "answers", "shares_entity"}
    | {"from_user", "speaker_named", "first_person", "substance", "near_date", "tells_when"}
)


class Breadth(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """How many candidates each step takes."""

    hits: int  # of the dense search, and of the keyword search
    side: int  # of each search beside those: among long episodes, around a date, under decay
    facts: int
    seeds: int  # episodes kept of all those hits
    expanded: int  # the best seeds, whose neighbours in time are added
    steps: int  # how far along FOLLOWED_BY, each way
    entity_seeds: int  # the best seeds, whose entities are followed

    def for_top(self, top_k: int) -> "Breadth":
        """Never fewer than were asked for."""
        wanted = top_k + top_k // 4
        sizes = {name: max(getattr(self, name), wanted) for name in ("hits", "seeds")}
        return msgspec.structs.replace(self, **sizes, side=max(self.side, top_k), facts=max(self.facts, top_k))


class Ranking(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    breadth: Breadth
    episodes: Weights  # a feature that is not named counts for nothing
    episodes_without_tokens: Weights  # for an endpoint, which gives no token vectors
    unfitted: Weights  # added to both: the labelled conversations have too few cases to fit these
    facts: Weights
    rrf: Weights

    def unknown_features(self) -> list[str]:
        of_episodes = {*self.episodes, *self.episodes_without_tokens, *self.unfitted, *self.rrf}
        return sorted((of_episodes - EPISODE_FEATURES) | (self.facts.keys() - FACT_FEATURES))


def load_ranking(path: Path | None = None) -> Ranking:
    try:
        ranking = msgspec.json.decode((path or DEFAULT_FILE).read_bytes(), type=Ranking)
    except (OSError, msgspec.DecodeError) as error:
        raise Misconfigured(f"The ranking file cannot be read ({error}). Check REMNANT_RANKING_FILE.") from error
    if unknown := ranking.unknown_features():
        structlog.get_logger().warning("the ranking file weighs features that do not exist", features=unknown)
    return ranking
