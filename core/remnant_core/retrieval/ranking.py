"""The ranking's weights and sizes. They are data: `ranking.json`, which `benchmarks/fit.py` writes."""

from pathlib import Path

import msgspec
from msgspec import Struct

from remnant_core.errors import Misconfigured

DEFAULT_FILE = Path(__file__).with_suffix(".json")

Weights = dict[str, float]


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


def load_ranking(path: Path | None = None) -> Ranking:
    try:
        return msgspec.json.decode((path or DEFAULT_FILE).read_bytes(), type=Ranking)
    except (OSError, msgspec.DecodeError) as error:
        raise Misconfigured(f"The ranking file cannot be read ({error}). Check REMNANT_RANKING_FILE.") from error
