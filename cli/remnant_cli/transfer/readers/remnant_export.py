"""What `remnant export` wrote. The service reads its lines; here they are only checked."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from remnant_cli.transfer.findings import Finding, Found, Unreadable, attempt
from remnant_cli.transfer.json_values import Value
from remnant_core.transfer import lines
from remnant_core.transfer.records import read_fields

NAME = "a Remnant export"


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == lines.HEADER


def read_export(values: Iterable[Value | Unreadable]) -> Iterator[Finding]:
    place, ended = "", False
    for entry in values:
        place = entry.place
        if isinstance(entry, Unreadable):
            yield entry
            continue
        if recognises(entry.value):
            read_fields(entry.value)  # a version that is not known is no line to skip
        ended = isinstance(entry.value, dict) and entry.value.get("type") == lines.END
        yield from attempt(place, _checked, entry.value)
    if not ended:
        yield Unreadable(place, "The export is cut short here: its last line is missing. Export it again.")
        yield Found(place, lines.LAST_LINE)


def _checked(value: object) -> Iterator[bytes]:
    read_fields(value)
    yield json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
