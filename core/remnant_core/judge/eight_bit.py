"""The judge's weights, and the rows that they multiply, are rounded to whole numbers."""

import numpy as np
from numpy.typing import NDArray

from remnant_core.models.embedder import Floats
from remnant_core.models.integer_product import IntegerProduct

_WEIGHT_LEVELS = 63  # with more, the product can overflow
_ROW_LEVELS, _ZERO = 127, 128


def rounded(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and a scale for each output."""
    scales = np.abs(weight).max(axis=1) / _WEIGHT_LEVELS
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


class Product:
    def __init__(self, weight: Floats) -> None:
        levels, self._scales = rounded(weight)
        self._product = IntegerProduct(_ZERO, levels.T)

    def __call__(self, rows: Floats) -> Floats:
        """Each row has a scale of its own, so its result does not depend on the others."""
        scales = np.abs(rows).max(axis=1, keepdims=True) / _ROW_LEVELS + 1e-12
        levels = rows / scales
        levels += _ZERO + 0.5
        product = self._product(levels.astype(np.uint8)).astype(np.float32)
        product *= scales
        product *= self._scales
        return product
