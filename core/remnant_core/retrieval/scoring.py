"""Features become scores: a weighted sum or a fusion of ranks, then bounded priors and decay. Pure."""

import math

import numpy as np
from msgspec import Struct

from remnant_core.facts.model import Authority, Fact
from remnant_core.retrieval.features import Features
from remnant_core.retrieval.matching import Column, Matches
from remnant_core.retrieval.query import Query
from remnant_core.retrieval.ranking import Weights
from remnant_core.retrieval.requests import Reasons
from remnant_core.retrieval.speakers import is_first_person

# A sum this far below the best one gives 1/e of its relevance.
_TEMPERATURE = 2.0
_RRF_OFFSET = 60
_AUTHORITY = {Authority.DERIVED: 0.95, Authority.AGENT: 1.0, Authority.OPERATOR: 1.1}
_USES_FOR_FULL_PRIOR = 100

# Below all of these, text does not bear on the query.
_BEARS_DENSE, _BEARS_KEYWORD, _BEARS_LATE, _BEARS_LITERAL = 0.25, 0.3, 0.36, 0.15
# Less will do for text that shares a word with the query, and for a query in which users speak of themselves.
_LENIENCE = 0.07


class Scores(Struct, kw_only=True, frozen=True):
    features: Features
    contributions: Features
    relevance: Column
    prior: Column
    decay: Column

    @property
    def total(self) -> Column:
        """Rounded, so that the last bits of a matrix product cannot order equals."""
        return (self.relevance * self.prior * self.decay).astype(np.float32).astype(np.float64).round(7)

    def reasons(self, row: int) -> Reasons:
        return Reasons(
            features={name: round(float(column[row]), 5) for name, column in self.features.items()},
            contributions={name: round(float(column[row]), 5) for name, column in self.contributions.items()},
            relevance=round(float(self.relevance[row]), 7),
            prior=round(float(self.prior[row]), 5),
            decay=round(float(self.decay[row]), 5),
        )


def weigh(features: Features, weights: Weights) -> Features:
    return {name: column * weights[name] for name, column in features.items() if name in weights}


def fuse_ranks(features: Features, weights: Weights) -> Features:
    """Weighted reciprocal rank fusion, scaled like a weighted sum. A value of zero or less has no rank."""
    return {
        name: weights[name] * (column > 0) * 4 * _RRF_OFFSET / (_RRF_OFFSET + (column > column[:, None]).sum(axis=1))
        for name, column in features.items()
        if name in weights
    }


def relevance(contributions: Features, matches: Matches) -> Column:
    """The best candidate gets the strength of the best match of any, and the others a share of that."""
    total = sum(contributions.values(), np.zeros(len(matches.dense)))
    shares: Column = np.exp((total - total.max()) / _TEMPERATURE) * min(max(matches.blend.max(), 0.01), 1)
    return shares


def bears(query: Query, matches: Matches) -> list[bool]:
    lenient = (matches.keyword > 0) | is_first_person(query.text)
    in_meaning = (matches.dense + _LENIENCE * lenient >= _BEARS_DENSE) | (matches.late >= _BEARS_LATE)
    passed = in_meaning | (matches.keyword >= _BEARS_KEYWORD) | (matches.literal >= _BEARS_LITERAL)
    bearing: list[bool] = passed.tolist()
    return bearing


def episode_priors(importance: Column, uses: Column) -> Column:
    return (0.95 + 0.1 * importance) * (1 + 0.1 * np.minimum(np.log1p(uses) / math.log1p(_USES_FOR_FULL_PRIOR), 1))


def fact_prior(fact: Fact) -> float:
    evidence = 1 + 0.1 * (1 - 1 / max(fact.evidence_count, 1))
    return (0.85 + 0.3 * fact.importance) * (0.8 + 0.2 * fact.confidence) * _AUTHORITY[fact.authority] * evidence
