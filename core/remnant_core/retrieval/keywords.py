"""BM25. The vector store and the ranking share these formulas."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_K1 = 1.2
_B = 0.5
# A constant, not the corpus's mean: a stored weight must not change when other memories come and go.
_USUAL_TERMS = 25


def saturate(count: ArrayLike, length: ArrayLike) -> NDArray[np.float64]:
    """The weight of a term that occurs `count` times among `length` terms."""
    times = np.asarray(count, np.float64)
    return times * (_K1 + 1) / (times + _K1 * (1 - _B + _B * np.asarray(length, np.float64) / _USUAL_TERMS))


def rarity(holding: ArrayLike, total: int) -> NDArray[np.float64]:
    """Inverse document frequency."""
    found = np.asarray(holding, np.float64)
    return np.log1p((total - found + 0.5) / (found + 0.5))
