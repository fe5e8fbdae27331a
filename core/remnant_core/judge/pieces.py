"""Cuts text into the pieces of a unigram vocabulary. `tokenizers` takes over 100 MB to hold this one, and this 3."""

import unicodedata
from array import array
from bisect import bisect_left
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


def _key(piece: str) -> int:
    """Of its bytes: as strings, one wide character and two narrow ones can have the same hash."""
    return hash(piece.encode(errors="replace"))


class Vocabulary:
    def __init__(self, path: Path) -> None:
        entries = msgspec.json.decode(path.read_bytes(), type=_File).model.vocab
        hashes = np.fromiter((_key(piece) for piece, _ in entries), np.int64)
        order = np.argsort(hashes)
        order = order[order > _UNKNOWN]  # without the markers, so that a "[SEP]" in a user's text is text
        self._hashes, self._ids = array("q", hashes[order].tobytes()), order
        self._scores = np.fromiter((score for _, score in entries), np.float32)

    def cut(self, text: str, limit: int) -> list[int]:
        words = unicodedata.normalize("NFKC", text).translate(_STRAIGHT).split()[:limit]
        return [number for word in words for number in self._likeliest("▁" + word[:_LONGEST_WORD])][:limit]

    def _likeliest(self, word: str) -> list[int]:
        if whole := self._find(word):
            return [whole]
        best: list[tuple[float, list[int]]] = [(0.0, [])]
        for end in range(1, len(word) + 1):
            ways = [(best[-1][0] + _UNKNOWN_SCORE, [*best[-1][1], _UNKNOWN])]
            for start in range(max(0, end - _LONGEST_PIECE), end):
                if number := self._find(word[start:end]):
                    ways.append((best[start][0] + self._scores.item(number), [*best[start][1], number]))
            best.append(max(ways))
        return best[-1][1]

    def _find(self, piece: str) -> int | None:
        place = bisect_left(self._hashes, wanted := _key(piece), hi=len(self._hashes) - 1)
        return int(self._ids[place]) if self._hashes[place] == wanted else None
