"""The values of a JSON or JSON Lines file one at a time, each with its line.

The standard library parses each value. Streaming parsers give no line numbers, and the fast ones stop at half an emoji,
which chat exports do hold.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from remnant_cli.transfer.findings import Unreadable
from remnant_cli.transfer.text import Text, TextFile
from remnant_core.errors import Invalid

LONGEST = 64 * 1024 * 1024  # characters of one line, or one item of a list
# An object that only wraps such lists stands for their items.
_WRAPPERS = ("results", "memories", "conversations", "data", "entities", "relations")
_OWN_CONTENT = ("messages", "mapping", "content", "memory")
_CHUNK = 64 * 1024
_LONGEST_TOKEN = 32  # an error this near the end of what was read may only mean that more is to come
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


class Value(NamedTuple):
    place: str
    value: Any


def read_values(file: TextFile) -> Iterator[Value | Unreadable]:
    with file.open() as text:
        by_line = _is_json_lines(text)
    with file.open() as text:
        yield from _lines(text) if by_line else _Document(text).values()


def _is_json_lines(text: Text) -> bool:
    first: list[str] = []
    while len(first) < 2 and (line := text.readline(_CHUNK * 64)):
        if len(line) == _CHUNK * 64:
            return False  # probably a whole document on one line. If not, that reader takes several values too
        first += filter(None, [line.strip()])
    if len(first) < 2:
        return False
    damaged_first = first[0].startswith('{"') and not first[0].endswith(("[", ":"))
    return _parses(first[0]) or (damaged_first and _parses(first[1]))


def _parses(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict | list)
    except (ValueError, RecursionError):
        return False


def _lines(text: Text) -> Iterator[Value | Unreadable]:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST), ""), 1):
        place = f"{text.name}, line {number}"
        if len(line) == LONGEST:
            raise Invalid(f"{place}: The line is over the limit of {LONGEST} characters.")
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield Unreadable(place, _reason(error))
            continue
        lists = [value[key] for key in _WRAPPERS if isinstance(value, dict) and isinstance(value.get(key), list)]
        if lists and not any(key in value for key in _OWN_CONTENT):
            yield from (Value(place, item) for items in lists for item in items)
        else:
            yield Value(place, value)


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"This is not JSON: {error.msg.removesuffix(' at')}."
    return "This JSON is nested too deeply, or has a number with too many digits."


class _Document:
    """Holds one item of the outermost list at a time. Past an error nothing can be trusted, so that ends it."""

    def __init__(self, text: Text) -> None:
        self._text, self._buffer, self._at, self._line = text, "", 0, 1

    def values(self) -> Iterator[Value]:
        while first := self._peek():
            yield from self._items() if first == "[" else self._members() if first == "{" else [self._value()]

    def _items(self) -> Iterator[Value]:
        self._take("[")
        while self._peek() != "]":
            yield self._value()
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _members(self) -> Iterator[Value]:
        whole, wraps = Value(self._place(), {}), False
        self._take("{")
        while self._peek() != "}":
            key = str(self._value().value)
            self._take(":")
            if key in _WRAPPERS and self._peek() == "[" and not any(own in whole.value for own in _OWN_CONTENT):
                wraps = True
                yield from self._items()
            else:
                whole.value[key] = self._value().value
            if self._peek() != "}":
                self._take(",")
        self._take("}")
        if not wraps or any(key in whole.value for key in _OWN_CONTENT):
            yield whole

    def _value(self) -> Value:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._buffer) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
                if cut and self._fill():
                    continue
                self._advance(error.pos)
                raise Invalid(f"{self._place()}: {_reason(error)}") from None
            except (ValueError, RecursionError) as error:
                raise Invalid(f"{self._place()}: {_reason(error)}") from None
            if end <= len(self._buffer) - _LONGEST_TOKEN or not self._fill():  # a number may go on
                found = Value(self._place(), value)
                self._advance(end)
                return found

    def _peek(self) -> str:
        """The next character that is not white space, or none at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def _take(self, expected: str) -> None:
        if (found := self._peek()) != expected:
            what = f"Expecting '{expected}'" if found else "The file ends too soon"
            raise Invalid(f"{self._place()}: This is not JSON: {what}.")
        self._at += 1

    def _fill(self) -> bool:
        held = len(self._buffer) - self._at
        if held > LONGEST:
            raise Invalid(f"{self._place()}: This value is over the limit of {LONGEST} characters.")
        if more := self._text.read(max(held, _CHUNK)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _place(self) -> str:
        return f"{self._text.name}, line {self._line}"
