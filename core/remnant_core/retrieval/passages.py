"""What the model and the keyword index read of an episode or a fact."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from remnant_core.episodes.model import Part, Role
from remnant_core.text.chunks import Span, chunks

SHORT_CHUNKS = 2
_SHORT_USER_CHUNKS = 8


class Passage(NamedTuple):
    span: Span
    text: str


class Length(StrEnum):
    """Short episodes can be searched apart, so that a long text's many chunks cannot crowd them out."""

    SHORT = "short"
    LONG = "long"


def length_of(role: Role, chunk_count: int) -> Length:
    return Length.SHORT if chunk_count <= (_SHORT_USER_CHUNKS if role is Role.USER else SHORT_CHUNKS) else Length.LONG


def episode_passages(content: str, parts: Sequence[Part], title: str | None = None) -> list[Passage]:
    """No passage crosses two messages. Each begins with its speaker, since "I" says nothing of who is meant."""
    return [
        Passage((start, end), ": ".join(filter(None, (title, part.speaker, content[start:end]))))
        for part in parts
        for start, end in chunks(content, part.start, part.end)
    ]


def fact_passages(sentence: str) -> list[Passage]:
    """Always one, so that a new wording overwrites the old one's point."""
    return [Passage((0, len(sentence)), sentence)]
