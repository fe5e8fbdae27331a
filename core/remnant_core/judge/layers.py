"""DeBERTa v3's encoder layer (He et al.), in numpy: the model has no ONNX form that the tuning could be added to."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from remnant_core.judge.eight_bit import Product
from remnant_core.judge.pretrained import WIDTH, Pretrained
from remnant_core.models.embedder import Floats

LAYERS = 12
HEADS = 12
MOST_PIECES = 112  # within 128, the model tells every distance apart
SCALE = (3 * WIDTH / HEADS) ** -0.5
# Each tuned map, and the pretrained ones that it joins.
MAPS = {
    "attend": ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"),
    "mix": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
NORMS = ("attention.output.LayerNorm", "output.LayerNorm")


def weight_and_bias(pretrained: Pretrained, layer: int, names: Sequence[str]) -> tuple[Floats, Floats]:
    weight, bias = (
        np.concatenate([pretrained[f"deberta.encoder.layer.{layer}.{name}.{part}"] for name in names])
        for part in ("weight", "bias")
    )
    return weight, bias


def normed(rows: Floats, weight: Floats, bias: Floats) -> Floats:
    centred: Floats = rows - rows.mean(axis=-1, keepdims=True)
    centred *= (np.einsum("ij,ij->i", centred, centred)[:, None] / WIDTH + 1e-7) ** -0.5
    centred *= weight
    centred += bias
    return centred


def gelu(rows: Floats) -> Floats:
    curve: Floats = rows * rows
    curve *= 0.0356774
    curve += 0.7978846
    curve *= rows
    np.tanh(curve, out=curve)
    curve += 1
    curve *= rows
    curve *= 0.5
    return curve


def distance_tables(pretrained: Pretrained, layer: int) -> tuple[Floats, Floats]:
    """A query and a key for each distance between two pieces, by head. Tuning leaves these as they were."""
    table = pretrained["deberta.encoder.rel_embeddings.weight"]
    near = table[len(table) // 2 - MOST_PIECES :][: 2 * MOST_PIECES]
    near = normed(near, pretrained["deberta.encoder.LayerNorm.weight"], pretrained["deberta.encoder.LayerNorm.bias"])
    weight, bias = weight_and_bias(pretrained, layer, MAPS["attend"][:2])
    queries, keys = (near @ weight.T + bias).reshape(len(near), 2, HEADS, -1).transpose(1, 2, 3, 0).copy()
    return queries, keys


class _Map:
    """The tuning is kept apart from the pretrained weights, since it was trained to make up for their rounding."""

    def __init__(self, weight: Floats, bias: Floats, down: Floats, up: Floats) -> None:
        self._product, self._bias, self._down, self._up = Product(weight), bias, down, up

    def __call__(self, rows: Floats) -> Floats:
        mapped = self._product(rows)
        mapped += rows @ self._down.T @ self._up.T
        mapped += self._bias
        return mapped


class _Distances:
    """A table by head, feature and distance. It is kept in 8 bits, which saves 12 MB in all."""

    def __init__(self, table: Floats) -> None:
        self._scales = np.abs(table).max(axis=2, keepdims=True) / 127
        self._levels = np.rint(table / self._scales).astype(np.int8)

    def within(self, size: int) -> Floats:
        near: Floats = self._levels[:, :, MOST_PIECES - size : MOST_PIECES + size] * self._scales
        return near


class Layer:
    def __init__(self, pretrained: Pretrained, tuning: Mapping[str, Floats], number: int) -> None:
        self._maps = {}
        for name, joined in MAPS.items():
            down, up = (tuning[f"layers.{number}.{name}.{part}"] for part in ("down", "up"))
            self._maps[name] = _Map(*weight_and_bias(pretrained, number, joined), down, up)
        self._norms = [weight_and_bias(pretrained, number, [name]) for name in NORMS]
        self._queries, self._keys = map(_Distances, distance_tables(pretrained, number))

    def __call__(self, texts: Sequence[Floats]) -> list[Floats]:
        """Each text is a row a piece. They go through the maps together, with no padding."""
        bounds = list(pairwise(accumulate(map(len, texts), initial=0)))
        rows = np.concatenate(texts)
        asked = self._maps["attend"](rows)
        attended = np.concatenate([self._attend(asked[start:end]) for start, end in bounds])
        rows = normed(rows + self._maps["mix"](attended), *self._norms[0])
        rows = normed(rows + self._maps["narrow"](gelu(self._maps["widen"](rows))), *self._norms[1])
        return [rows[start:end] for start, end in bounds]

    def _attend(self, asked: Floats) -> Floats:
        size = len(asked)
        queries, keys, values = asked.reshape(size, 3, HEADS, -1).transpose(1, 2, 0, 3)
        at = np.arange(size)
        distance = at[:, None] - at + size
        scores = queries @ keys.transpose(0, 2, 1)
        scores += (queries @ self._keys.within(size))[:, at[:, None], distance]
        scores += (keys @ self._queries.within(size))[:, at, distance]
        shares = np.exp((scores - scores.max(axis=-1, keepdims=True)) * SCALE)
        attended: Floats = shares @ values / shares.sum(axis=-1, keepdims=True)
        return attended.transpose(1, 0, 2).reshape(size, WIDTH)
