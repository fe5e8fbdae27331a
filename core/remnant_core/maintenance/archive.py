"""A backup's file: a gzip stream of a header line, then each table as Postgres's binary COPY gives it.

A table is a run of pieces, each after its length in four bytes, and an empty piece ends it.
"""

import gzip
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import BinaryIO

import msgspec

from remnant_core.errors import Invalid

_MAGIC = b"remnant backup 1\n"
_LENGTH_BYTES = 4
_PIECE_BYTES = 1 << 20


class Header(msgspec.Struct, frozen=True):
    taken_at: datetime
    migrations: list[int]
    tables: dict[str, list[str]]  # with their columns, in the order of the file


class Writer:
    def __init__(self, file: BinaryIO, header: Header) -> None:
        # Most of the bytes are embeddings, on which more effort is wasted.
        self._stream = gzip.GzipFile("", "wb", compresslevel=1, fileobj=file)
        self._stream.write(_MAGIC + msgspec.json.encode(header) + b"\n")

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            piece = data[start : start + _PIECE_BYTES]
            self._stream.write(len(piece).to_bytes(_LENGTH_BYTES) + piece)

    def end_table(self) -> None:
        self._stream.write(bytes(_LENGTH_BYTES))

    def close(self) -> None:
        self._stream.close()


def damaged() -> Invalid:
    return Invalid("The backup is damaged or cut short. Nothing was restored.")


class Reader:
    def __init__(self, file: BinaryIO) -> None:
        self._stream = gzip.GzipFile(mode="rb", fileobj=file)
        try:
            known = self._stream.read(len(_MAGIC)) == _MAGIC
        except (OSError, EOFError, zlib.error):
            known = False
        if not known:
            raise Invalid("This is not a file that `remnant backup` wrote. For a dump of Postgres, use pg_restore.")
        with _reading():
            self.header = msgspec.json.decode(self._stream.readline(_PIECE_BYTES), type=Header)

    async def table(self) -> AsyncIterator[bytes]:
        while size := int.from_bytes(self._exactly(_LENGTH_BYTES)):
            yield self._exactly(size)

    def check_end(self) -> None:
        """Reading past the last byte is what checks gzip's checksum."""
        with _reading():
            if self._stream.read(1):
                raise damaged()

    def _exactly(self, size: int) -> bytes:
        with _reading():
            if size > _PIECE_BYTES or len(data := self._stream.read(size)) != size:
                raise damaged()
        return data


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, ValueError, msgspec.DecodeError) as error:
        raise damaged() from error
