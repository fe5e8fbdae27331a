"""Open a file as text."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from remnant_core.errors import Invalid

_UNDECODED = re.compile("[\udc80-\udcff]")
_PACKED = {b"PK\x03\x04": "a ZIP archive or a workbook", b"\x1f\x8b": "a gzip archive"}


class TextFile(NamedTuple):
    path: Path
    name: str  # as messages give it
    encoding: str | None  # None: Unicode, in whichever form its first bytes show

    @contextmanager
    def open(self) -> Iterator["Text"]:
        """Every line end reads as a newline."""
        try:
            with self.path.open("rb") as raw:
                start = raw.read(4)
            for magic, what in _PACKED.items():
                if start.startswith(magic):
                    raise Invalid(f"{self.name} is {what}. Unpack it, or save it as CSV, and import that.")
            encoding: str = json.detect_encoding(start)
            if self.encoding and encoding == "utf-8":
                encoding = self.encoding
            with self.path.open(encoding=encoding, errors="surrogateescape") as stream:
                yield Text(self.name, stream)
        except OSError as error:
            raise Invalid(f"Cannot read {self.name}: {error.strerror}.") from None
        except UnicodeError:
            raise Invalid(f"{self.name} is damaged, or is not {encoding} text as it seems.") from None


class Text:
    """Counts lines, so that bytes of another encoding are refused by their line and never imported garbled."""

    def __init__(self, name: str, stream: TextIO) -> None:
        self.name, self._stream, self._line = name, stream, 1

    def read(self, size: int) -> str:
        return self._checked(self._stream.read(size))

    def readline(self, most: int) -> str:
        return self._checked(self._stream.readline(most))

    def _checked(self, text: str) -> str:
        if bad := _UNDECODED.search(text):
            line = self._line + text.count("\n", 0, bad.start())
            raise Invalid(
                f"{self.name}, line {line}: This is not {self._stream.encoding.upper()} text. Save the file as UTF-8, "
                "or name its encoding: Windows programs often write --encoding cp1252."
            )
        self._line += text.count("\n")
        return text


def check_encoding(name: str | None) -> None:
    try:
        codecs.lookup(name or "utf-8")
        "".encode(name or "utf-8")
    except LookupError:
        raise Invalid(f"There is no encoding named '{name}'. Try cp1252, latin-1 or shift_jis.") from None
