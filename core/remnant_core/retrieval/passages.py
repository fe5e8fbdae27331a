"""What the model and the keyword index read of an episode or a fact."""

from collections.abc import Sequence
from typing import NamedTuple

from remnant_core.episodes.model import Part
from remnant_core.text.chunks import Span, chunks


class Passage(NamedTuple):
    span: Span
    text: str


def episode_passages(content: str, parts: Sequence[Part]) -> list[Passage]:
    """No passage crosses two messages. Each begins with its speaker, since "I" says nothing of who is meant."""
    return [
        Passage((start, end), f"{part.speaker}: {content[start:end]}" if part.speaker else content[start:end])
        for part in parts
        for start, end in chunks(content, part.start, part.end)
    ]


def fact_passages(sentence: str) -> list[Passage]:
    """Always one, so that a new wording overwrites the old one's point."""
    return [Passage((0, len(sentence)), sentence)]
