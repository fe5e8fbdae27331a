"""Which page each thing has, and how to link to it. Pure."""

from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from remnant.types import Episode, Fact
from remnant_cli.wiki.markdown import as_compared, escaped, file_stem, one_line
from remnant_cli.wiki.memories import Memories
from remnant_core.scopes import Address, Scope

INDEX = "Index.md"
_TITLE_CHARS = 100
_MARK_CHARS = 8


class Entry(NamedTuple):
    path: str
    title: str


def scope_of(memory: Episode | Fact) -> tuple[str, str]:
    """The key and the title of the scope's page. A session's memories are listed with its user's."""
    scope = Scope.USER if memory.scope == Scope.SESSION else Scope(memory.scope)
    ids = Address(**{name: getattr(memory, name) for name in Address.__struct_fields__}).ids_of(scope)
    title = ", ".join(f"{name.removesuffix('_id')} {value}" for name, value in ids.items())
    return ascii(ids), f"Profile of {title}" if scope is Scope.PROFILE else title[0].upper() + title[1:]


def day(moment: datetime) -> str:
    return moment.date().isoformat()


def month(moment: datetime) -> str:
    return day(moment)[:7]


def moments(memory: Episode | Fact) -> list[tuple[datetime, str]]:
    """Its places in the timeline."""
    if isinstance(memory, Episode):
        return [(memory.occurred_at, "Episode")]
    ends = [moment for moment in (memory.valid_until, memory.expires_at) if moment]
    return [(memory.valid_from, "Fact begins"), *([(min(ends), "Fact ends")] if ends else [])]


class Catalogue:
    def __init__(self, memories: Memories) -> None:
        self.entries: dict[str, Entry] = {}
        self._taken: set[str] = set()
        self.memories: dict[str, Episode | Fact] = {**memories.facts, **memories.episodes}
        for key, fact in sorted(memories.facts.items()):
            self._add("Facts", key, fact.fact)
        for key, episode in sorted(memories.episodes.items()):
            title = episode.title or episode.raw_content[: 10 * _TITLE_CHARS].strip() or "An empty episode"
            self._add("Episodes", key, one_line(title, _TITLE_CHARS), f"{day(episode.occurred_at)} ")
        for key, entity in sorted(memories.entities.items()):
            self._add("Entities", key, entity.label)
        for key, title in sorted(set(map(scope_of, self.memories.values()))):
            self._add("Scopes", key, title)
        self.months = sorted({month(moment) for memory in self.memories.values() for moment, _ in moments(memory)})
        self.entries |= {key: Entry(f"Timeline/{key}.md", key) for key in self.months}

    def _add(self, folder: str, key: str, title: str, prefix: str = "") -> None:
        """The mark comes from the id alone, so that a page keeps its name when others come and go."""
        stem, digest = prefix + file_stem(title), sha256(key.encode()).hexdigest()
        short, long = (f"{folder}/{' '.join([*stem.split(), mark])}.md" for mark in (digest[:_MARK_CHARS], digest))
        path = long if as_compared(short) in self._taken else short
        self._taken.add(as_compared(path))
        self.entries[key] = Entry(path, title)

    def link(self, key: str, label: str | None = None, *, root: str = "../") -> str:
        path, title = self.entries[key]
        return f"[{escaped(label or title) or 'Untitled'}]({root}{path.replace(' ', '%20')})"

    def dated(self, moment: datetime) -> str:
        return self.link(month(moment), day(moment))

    def in_order(self, keys: Iterable[str | None]) -> list[str]:
        """Those of these memories that have pages, oldest first."""
        found = {key: self.memories[key] for key in keys if key in self.memories and key}
        return sorted(found, key=lambda key: (moments(found[key])[0][0], found[key].created_at, key))

    def by_title(self, keys: Iterable[str]) -> list[str]:
        return sorted(set(keys), key=lambda key: (self.entries[key].title.casefold(), key))
