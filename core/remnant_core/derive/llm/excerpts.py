"""The parts of episodes that the model is shown, and how they are divided to fit."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.episodes.model import Episode, Part, Role
from remnant_core.scopes import DEFAULT_ID
from remnant_core.text.chunks import chunks, sentences

MOST_CHARS_AN_EPISODE = 256_000
_MOST_EXCERPTS_A_PAGE = 60
# Long replies and tool output are mostly neither about the user nor worth their tokens.
_REPLY_HEAD, _REPLY_TAIL = 700, 300
_CONTEXT_CHARS = 300


class Excerpt(Struct, frozen=True):
    """`episode.raw_content[start:end]`, which lies within `part`."""

    episode: Episode
    part: Part
    start: int
    end: int
    context: bool = False  # shown so that what follows makes sense; no fact may rest on it alone

    @property
    def text(self) -> str:
        return self.episode.raw_content[self.start : self.end]

    @property
    def speaker(self) -> str | None:
        """Where several users write to one scope each goes by their id, or their "I"s would share slots."""
        episode = self.episode
        shared = self.part.role is Role.USER and not episode.scope.personal and episode.user_id != DEFAULT_ID
        return self.part.speaker or (episode.user_id if shared else None)

    @property
    def size(self) -> int:
        return self.end - self.start


def spoken(episode: Episode) -> list[Part]:
    """A system message sets up the agent. It says nothing of the user, so no model sees it."""
    return [part for part in episode.parts if part.role is not Role.SYSTEM]


def excerpts_of(episode: Episode, room: int) -> list[Excerpt]:
    excerpts, left = list[Excerpt](), MOST_CHARS_AN_EPISODE
    for part in spoken(episode):
        for start, end in _spans(episode.raw_content, part, room):
            if (left := left - (end - start)) < 0:
                return excerpts
            excerpts.append(Excerpt(episode, part, start, end))
    return excerpts


def _spans(content: str, part: Part, room: int) -> list[tuple[int, int]]:
    size = part.end - part.start
    if part.role is not Role.USER and size > _REPLY_HEAD + _REPLY_TAIL:
        return [(part.start, part.start + _REPLY_HEAD), (part.end - _REPLY_TAIL, part.end)]
    if size <= room:
        return [(part.start, part.end)]
    return chunks(content, part.start, min(part.end, part.start + MOST_CHARS_AN_EPISODE), room // 4)


def context_of(episode: Episode) -> list[Excerpt]:
    """How it ended, since that is what the next turn answers."""
    return [
        Excerpt(episode, p, max(p.start, p.end - _CONTEXT_CHARS), p.end, context=True) for p in spoken(episode)[-1:]
    ]


def pages(excerpts: Sequence[Excerpt], room: int) -> Iterator[list[Excerpt]]:
    page, used = list[Excerpt](), 0
    for excerpt in excerpts:
        if page and (used + excerpt.size > room or len(page) == _MOST_EXCERPTS_A_PAGE):
            yield page
            page, used = [], 0
        page.append(excerpt)
        used += excerpt.size
    if page:
        yield page


def halves(page: Sequence[Excerpt]) -> list[Sequence[Excerpt]]:
    """None where the page is one sentence."""
    if len(page) > 1:
        return [page[: len(page) // 2], page[len(page) // 2 :]]
    only = page[0]
    spans = sentences(only.episode.raw_content, only.start, only.end)
    middle = spans[len(spans) // 2][0]
    return [[replace(only, end=middle)], [replace(only, start=middle)]] if len(spans) > 1 else []
