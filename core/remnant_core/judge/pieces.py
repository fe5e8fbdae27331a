"""Cuts text into the pieces of a unigram vocabulary. `tokenizers` takes over 100 MB to hold this one, and a dict 16."""

import unicodedata
from pathlib import Path

import msgspec
import numpy as np

START, END, _UNKNOWN = 1, 2, 3
_LONGEST_PIECE = 16
_LONGEST_WORD = 48
_UNKNOWN_SCORE = -100.0
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class _Model(msgspec.Struct):
    vocab: list[tuple[str, float]]


class _File(msgspec.Struct):
    model: _Model


class Vocabulary:
    def __init__(self, path: Path) -> None:
        entries = msgspec.json.decode(path.read_bytes(), type=_File).model.vocab
        # The markers are left out, so that a "[SEP]" in a user's text is text.
        self._ids = {piece: number for number, (piece, _) in enumerate(entries) if number > _UNKNOWN}
        self._scores = np.array([score for _, score in entries], np.float32)

    def cut(self, text: str, limit: int) -> list[int]:
        words = unicodedata.normalize("NFKC", text).translate(_STRAIGHT).split()[:limit]
        return [number for word in words for number in self._likeliest("▁" + word[:_LONGEST_WORD])][:limit]

    def _likeliest(self, word: str) -> list[int]:
        if word in self._ids:
            return [self._ids[word]]
        best: list[tuple[float, list[int]]] = [(0.0, [])]
        for end in range(1, len(word) + 1):
            ways = [(best[-1][0] + _UNKNOWN_SCORE, [*best[-1][1], _UNKNOWN])]
            for start in range(max(0, end - _LONGEST_PIECE), end):
                if (number := self._ids.get(word[start:end])) is not None:
                    ways.append((best[start][0] + self._scores.item(number), [*best[start][1], number]))
            best.append(max(ways))
        return best[-1][1]
