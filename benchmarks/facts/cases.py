"""The benchmark's cases, one a line: `label | first message | later message | old | new`.

The label is `change` if the later message ends what the first one said, and `same` if that is still true.
`old` is a piece of text that marks the first message's fact. `new`, if there is one, marks what takes its place.
In a message, `question >> answer` is the assistant's question and then the user's reply.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from remnant_core.text.terms import terms

SETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.txt"))}


class Case(NamedTuple):
    changes: bool
    first: str
    later: str
    old: str
    new: str


def load(path: Path) -> list[Case]:
    lines = (line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#"))
    rows = ([field.strip() for field in line.split("|")] for line in lines)
    return [Case({"change": True, "same": False}[label], *fields) for label, *fields in rows]


def turns(message: str) -> list[tuple[str, str]]:
    """Each turn's role and text."""
    *questions, reply = message.split(" >> ")
    return [*(("assistant", question) for question in questions), ("user", reply)]


def marks(marker: str, fact: str) -> bool:
    """Facts are reworded, so "with my aunt" marks "The user lives with their aunt"."""
    words = set(terms(marker))
    return marker.lower() in fact.lower() or (bool(words) and words <= set(terms(fact)))


def verdict(case: Case, before: Iterable[str], after: Iterable[str]) -> str:
    """Judges the sentences of the current facts, as they stood after each of the two messages."""
    marked = {fact for fact in before if marks(case.old, fact)}
    current = set(after)
    if not marked:
        return "not learned"
    if not case.changes:
        return "kept" if marked <= current else "retired"
    if marked & current:
        return "stale"
    return "caught" if not case.new or any(marks(case.new, fact) for fact in current) else "not replaced"
