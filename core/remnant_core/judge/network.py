"""The tuned network's two questions, and the scout's hunches. `benchmarks/judge` trains them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from remnant_core.judge.files import TUNING, WEIGHTS
from remnant_core.judge.layers import LAYERS, MOST_PIECES, Layer, gelu, normed
from remnant_core.judge.pieces import END, START, Vocabulary
from remnant_core.judge.pretrained import Pretrained
from remnant_core.models.embedder import Floats, unit
from remnant_core.models.files import TOKENIZER

GLANCE = 4  # in haste, what is plainly "no" after this many layers goes no further
_PLAINLY_NOT = -2.0
_FACT_PIECES = 36
_ENDS, _LASTS = 0, 1


def frame(vocabulary: Vocabulary, fact: str | None, message: str) -> list[int]:
    """The network's input. As in the inference task that it was pretrained on, the evidence comes before the claim."""
    claim = [] if fact is None else [*vocabulary.cut(fact, _FACT_PIECES), END]
    return [START, *vocabulary.cut(message, MOST_PIECES - len(claim) - 2), END, *claim]


class Hunch(Struct, frozen=True):
    """What the scout makes of a text from its words alone, at a hundredth of the network's cost."""

    vector: Floats  # a message's lies near those of the facts that it bears on
    news: float  # the chance that it changes some fact
    lasts: float


class Judge:
    def __init__(self, folder: Path, tuning: Path = TUNING) -> None:
        self._pretrained = pretrained = Pretrained(folder / WEIGHTS)
        self._vocabulary = Vocabulary(folder / TOKENIZER)
        with np.load(tuning) as stored:
            tuned = {name: stored[name].astype(np.float32) for name in stored.files}
        self._layers = [Layer(pretrained, tuned, number) for number in range(LAYERS)]
        self._heads = {name: weights for name, weights in tuned.items() if not name.startswith("layers.")}
        self._heads |= {f"verdict.0.{part}": pretrained[f"pooler.dense.{part}"] for part in ("weight", "bias")}
        self._norm = [pretrained[f"deberta.embeddings.LayerNorm.{part}"] for part in ("weight", "bias")]

    def ends(self, pairs: Sequence[tuple[str, str]], *, hasty: bool = False) -> list[float]:
        """For each fact and later message, the chance that the fact is no longer true."""
        return self._ask(_ENDS, [frame(self._vocabulary, *pair) for pair in pairs], hasty)

    def lasts(self, sentences: Sequence[str], *, hasty: bool = False) -> list[float]:
        """For each, the chance that it states something lasting, and can be understood alone."""
        return self._ask(_LASTS, [frame(self._vocabulary, None, sentence) for sentence in sentences], hasty)

    def scout(self, texts: Sequence[str]) -> list[Hunch]:
        pieces = [self._vocabulary.cut(text.lower(), MOST_PIECES) or [END] for text in texts]
        distinct, places = np.unique(np.concatenate(pieces), return_inverse=True)
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        rows = normed(self._pretrained.words(distinct.tolist()), np.ones(1, np.float32), np.zeros(1, np.float32))
        weighed = rows @ self._heads["scout.plain.weight"].T * _chance(self._head("scout.weigh", rows))
        strongest = np.maximum.reduceat((rows @ self._heads["scout.signs.weight"].T)[places], starts)
        vectors, chances = unit(np.add.reduceat(weighed[places], starts)), _chance(self._head("scout.hunch", strongest))
        return [Hunch(vector, *own.tolist()) for vector, own in zip(vectors, chances, strict=True)]

    def _ask(self, question: int, inputs: Sequence[list[int]], hasty: bool) -> list[float]:
        if not inputs:
            return []
        texts = [normed(self._pretrained.words(ids), *self._norm) for ids in inputs]
        for layer in self._layers[:GLANCE]:
            texts = layer(texts)
        logits = self._head("glance", np.stack([rows.mean(axis=0) for rows in texts]))[:, question]
        if open_still := np.flatnonzero((logits > _PLAINLY_NOT) | (not hasty)).tolist():
            texts = [texts[index] for index in open_still]
            for layer in self._layers[GLANCE:]:
                texts = layer(texts)
            logits[open_still] = self._head("verdict", np.stack([rows[0] for rows in texts]))[:, question]
        return [float(chance) for chance in _chance(logits)]

    def _head(self, name: str, rows: Floats) -> Floats:
        hidden = gelu(rows @ self._heads[f"{name}.0.weight"].T + self._heads[f"{name}.0.bias"])
        logits: Floats = hidden @ self._heads[f"{name}.2.weight"].T + self._heads[f"{name}.2.bias"]
        return logits


def _chance(logits: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(logits / 2)) / 2
    return chances
