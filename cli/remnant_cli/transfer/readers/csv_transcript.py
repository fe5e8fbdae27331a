"""A transcript in CSV: a header, and then one message a row."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from remnant_cli.transfer.fields import field_of, fields_in
from remnant_cli.transfer.filing import Filing
from remnant_cli.transfer.findings import Finding, Unreadable, attempt
from remnant_cli.transfer.text import Text, TextFile
from remnant_cli.transfer.turns import Turns
from remnant_core import limits

if TYPE_CHECKING:
    from _csv import Reader

NAME = "a CSV transcript"
_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_LONGEST_LINE = 4 * limits.CONTENT_BYTES


class Header(NamedTuple):
    known: int  # how many of its columns are fields of a message
    line: int
    delimiter: str
    names: list[str]


def find_header(file: TextFile) -> Header | None:
    """The row near the top that has a column of content, and the most other known columns."""
    headers = []
    for delimiter in _DELIMITERS:
        with file.open() as text:
            for number, line in enumerate(islice(_lines(text), _ROWS_ABOVE_HEADER), 1):
                with suppress(csv.Error):
                    names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter), [])]
                    fields = fields_in(names)
                    if "content" in fields:
                        headers.append(Header(len(fields), number, delimiter, names))
    return max(headers, key=lambda header: (header.known, len(header.names), -header.line), default=None)


def read_csv(file: TextFile, header: Header, filing: Filing) -> Iterator[Finding]:
    names, turns = _distinct(header.names), Turns(filing)
    needed = max(index for index, name in enumerate(header.names) if (field_of(name) or [None])[0] == "content") + 1
    with file.open() as text:
        rows = _rows(text, header)
        while True:
            place = f"{file.name}, line {header.line + rows.line_num + 1}"
            try:
                cells = [cell.strip() for cell in next(rows)]
            except StopIteration:
                return
            except csv.Error as error:
                yield Unreadable(place, f"This row is not CSV ({error}). Look for a quotation mark that is not closed.")
                continue
            if not any(cells) or cells[: len(names)] == header.names:
                continue
            if any(cells[len(names) :]) or len(cells) < needed:
                reason = f"This row has {len(cells)} cells, and the header {len(names)}."
                yield Unreadable(place, f"{reason} Put text that holds a {header.delimiter!r} or a line end in quotes.")
            else:
                yield from attempt(place, turns.read, dict(zip(names, cells, strict=False)))


def _lines(text: Text) -> Iterator[str]:
    return iter(lambda: text.readline(_LONGEST_LINE), "")


def _rows(text: Text, header: Header) -> "Reader":
    csv.field_size_limit(2 * limits.CONTENT_BYTES)
    below = islice(_lines(text), header.line, None)
    # Strict, or a stray quotation mark would swallow the rows after it in silence.
    return csv.reader(below, delimiter=header.delimiter, skipinitialspace=True, strict=True)


def _distinct(names: list[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name or 'column'} {index + 1}"
        for index, name in enumerate(names)
    ]
