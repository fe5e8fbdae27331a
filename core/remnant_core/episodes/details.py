"""What a caller says about an episode beyond its text: labels for a note, and the evidence of a finished task."""

from collections.abc import Iterable
from typing import Annotated, Self
from unicodedata import normalize
from uuid import UUID

from msgspec import Meta, Struct
from msgspec.structs import asdict

from remnant_core.postgres.database import to_json

MOST_TAGS = 50
Path = Annotated[str, Meta(max_length=2048)]
Command = Annotated[str, Meta(max_length=8192)]
_CASELESS = ("kind", "title", "tags")  # case matters in paths, URLs and commands


class Details(Struct, kw_only=True, frozen=True, omit_defaults=True):
    kind: str | None = None
    title: str | None = None
    tags: tuple[str, ...] = ()
    source: str | None = None
    files_changed: tuple[str, ...] = ()
    commands_run: tuple[str, ...] = ()
    memories_used: tuple[UUID, ...] = ()  # episodes and facts

    def trimmed(self) -> Self:
        """Blanks and repeats say nothing, except that a command may well have been run twice."""
        return type(self)(
            kind=(self.kind or "").strip() or None,
            title=(self.title or "").strip() or None,
            tags=tuple(dict.fromkeys(_filled(self.tags))),
            source=(self.source or "").strip() or None,
            files_changed=tuple(dict.fromkeys(_filled(self.files_changed))),
            commands_run=_filled(self.commands_run),
            memories_used=tuple(dict.fromkeys(self.memories_used)),
        )


def _filled(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, texts)))


def folded_details(details: Details) -> dict[str, list[str]] | None:
    """The fields that were given, in the form that filters are compared with."""
    return {field: _fold(field, given) for field, given in asdict(details).items() if given} or None


def wanted_details(filters: Struct) -> str | None:
    """The filters named like a field of `Details`, as the SQL function `has_details` takes them. None for none."""
    given = {field: getattr(filters, field) for field in Details.__struct_fields__}
    wanted = {field: _fold(field, choices) for field, choices in given.items() if choices is not None}
    return to_json(wanted) if wanted else None


def _fold(field: str, values: object) -> list[str]:
    texts = [str(value).strip() for value in (values if isinstance(values, list | tuple) else [values])]
    return [normalize("NFC", text.casefold()) for text in texts] if field in _CASELESS else texts
