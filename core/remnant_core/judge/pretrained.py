"""Reads the pretrained weights from a safetensors file.

Half of it is a table of word vectors. Mapping the file, as the format's own library does, would in time make
all of that resident, so the rows that a text needs are read one by one.
"""

import os
import weakref
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from remnant_core.errors import Misconfigured
from remnant_core.judge.files import MODEL
from remnant_core.models.embedder import Floats

WIDTH = 768
_WORDS = "deberta.embeddings.word_embeddings.weight"
_ROW_BYTES = 2 * WIDTH
_LONGEST_HEADER = 1 << 20


class _Entry(msgspec.Struct):
    dtype: str = ""
    shape: tuple[int, ...] = ()
    data_offsets: tuple[int, int] = (0, 0)


class Pretrained:
    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        size = min(int.from_bytes(os.pread(self._file, 8, 0), "little"), _LONGEST_HEADER)
        self._entries = msgspec.json.decode(os.pread(self._file, size, 8), type=dict[str, _Entry])
        self._start = 8 + size
        words = self._entries.get(_WORDS, _Entry())
        if (words.dtype, words.shape[1:]) != ("F16", (WIDTH,)):
            raise Misconfigured(f"The judge's folder holds another model than {MODEL}.")

    def __getitem__(self, name: str) -> Floats:
        entry = self._entries[name]
        start, end = entry.data_offsets
        return _widened(os.pread(self._file, end - start, self._start + start)).reshape(entry.shape)

    def words(self, ids: Iterable[int]) -> Floats:
        """One row a piece."""
        table = self._start + self._entries[_WORDS].data_offsets[0]
        rows = b"".join(os.pread(self._file, _ROW_BYTES, table + number * _ROW_BYTES) for number in ids)
        return _widened(rows).reshape(-1, WIDTH)


def _widened(halves: bytes) -> Floats:
    return np.frombuffer(halves, np.float16).astype(np.float32)
