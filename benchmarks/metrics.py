"""How good one ranked list is, and tables of figures."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence

from benchmarks.corpus import Question


def grade(question: Question, ranked: Sequence[str]) -> dict[str, float]:
    """MRR looks at the first 20, and nDCG and the stale rate at the first 10."""
    evidence = set(question.evidence)
    places = [place for place, turn in enumerate(ranked[:20], 1) if turn in evidence]
    ideal = sum(1 / math.log2(place + 1) for place in range(1, min(len(evidence), 10) + 1))
    figures = {f"recall@{k}": sum(place <= k for place in places) / len(evidence) for k in (5, 10, 20)}
    figures["MRR"] = 1 / places[0] if places else 0
    figures["nDCG@10"] = sum(1 / math.log2(place + 1) for place in places if place <= 10) / ideal
    if question.outdated:
        figures["stale"] = float(not figures["recall@10"] and not set(question.outdated).isdisjoint(ranked[:10]))
    return figures


def means(samples: Sequence[Mapping[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for sample in samples for name in sample)
    return {name: statistics.fmean(sample[name] for sample in samples if name in sample) for name in names}


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[min(int(len(ordered) * share), len(ordered) - 1)]


def table(corner: str, rows: Mapping[str, Mapping[str, float]]) -> str:
    """In Markdown."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[label, *(_cell(row[name]) if name in row else "" for name in columns)] for label, row in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def _cell(value: float) -> str:
    return (
        f"{value:,.0f}"
        if isinstance(value, int) or value >= 100
        else f"{value:.1f}"
        if value >= 10
        else f"{value:.2f}"
        if value > 1.5
        else f"{value:.3f}"
    )
