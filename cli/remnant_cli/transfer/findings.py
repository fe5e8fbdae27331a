"""What a reader finds in a file."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from remnant_core.episodes.requests import NewEpisode
from remnant_core.errors import RemnantError
from remnant_core.facts.requests import NewFact

Item = NewEpisode | NewFact | bytes  # the last is a line of a Remnant export


class Found(NamedTuple):
    place: str  # such as "chat.csv, line 7"
    item: Item


class Unreadable(NamedTuple):
    place: str
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


Finding = Found | Unreadable


def attempt(place: str, read: Callable[..., Iterable[Item]], *arguments: object) -> Iterator[Finding]:
    """What `read` makes of one place in a file, or why it cannot."""
    try:
        for item in read(*arguments):
            yield Found(place, item)
    except RemnantError as error:
        yield Unreadable(place, str(error))
