"""A vault's pages. Pure: the same memories give the same bytes."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby

from remnant.types import Episode, Fact, Node
from remnant_cli.wiki.catalogue import INDEX, Catalogue, day, moments, month, scope_of
from remnant_cli.wiki.markdown import Property, blocks, bullets, escaped, page, quoted, section
from remnant_cli.wiki.memories import Memories

_TO_INDEX = f"[Index](../{INDEX})"
_NOTICE = "`remnant wiki` writes these pages afresh at each run. Keep your own notes beside them, and not in them."
_SOME_MENTIONS = "This memory is large, so its oldest facts and episodes are not linked to their entities."


def lay_out(memories: Memories) -> dict[str, str]:
    """Each page's text, by its path."""
    return _Vault(memories).pages()


class _Vault:
    def __init__(self, memories: Memories) -> None:
        self._memories, self._catalogue = memories, Catalogue(memories)
        self._link = self._catalogue.link
        self._scopes = _grouped((scope_of(memory)[0], key) for key, memory in self._catalogue.memories.items())
        self._entities_in = _grouped(memories.mentions)
        self._mentioning = _grouped((entity, key) for key, entity in memories.mentions)
        facts = memories.facts.items()
        self._citing = _grouped((source, key) for key, fact in facts for source in fact.source_episode_ids)
        self._relating = _grouped((related.semantic_id, key) for key, fact in facts for related in fact.relations)
        disputes = [conflict.semantic_ids for conflict in memories.conflicts.values()]
        self._rivals = _grouped((one, other) for ids in disputes for one in ids for other in ids if one != other)

    def pages(self) -> dict[str, str]:
        texts = {key: self._fact(key, fact) for key, fact in self._memories.facts.items()}
        texts |= {key: self._episode(key, episode) for key, episode in self._memories.episodes.items()}
        texts |= {key: self._entity(key, entity) for key, entity in self._memories.entities.items()}
        texts |= {key: self._scope(key) for key in self._scopes} | self._timeline()
        return {INDEX: self._index()} | {self._catalogue.entries[key].path: text for key, text in texts.items()}

    def _index(self) -> str:
        def links(keys: Iterable[str]) -> list[str]:
            return [self._link(key, root="") for key in keys]

        years = groupby(self._catalogue.months, key=lambda key: key[:4])
        return page(
            "Memory",
            {"type": "index"},
            _NOTICE,
            "" if self._scopes else "Nothing is remembered.",
            "" if self._memories.has_all_mentions else _SOME_MENTIONS,
            section("Scopes", bullets(links(self._catalogue.by_title(self._scopes)))),
            section("Timeline", bullets(" · ".join(links(months)) for _, months in years)),
        )

    def _scope(self, scope: str) -> str:
        keys, facts = self._scopes[scope], self._memories.facts
        current = _grouped((facts[key].fact_type, key) for key in keys if key in facts and facts[key].active)
        by_type = [section(_in_words(kind), self._listed(current[kind]), 3) for kind in sorted(current)]
        entities = (entity for key in keys for entity in self._entities_in[key])
        months = {month(moment) for key in keys for moment, _ in moments(self._catalogue.memories[key])}
        return page(
            self._catalogue.entries[scope].title,
            {"type": "scope"},
            _TO_INDEX,
            section("Current facts", blocks(by_type)),
            section("In conflict", self._listed(key for key in keys if self._rivals[key])),
            section("History", self._listed(key for key in keys if key in facts and not facts[key].active)),
            section("Entities", self._named(entities)),
            section("Timeline", " · ".join(map(self._link, sorted(months)))),
        )

    def _fact(self, key: str, fact: Fact) -> str:
        properties: dict[str, Property] = {"type": "fact", "id": key, "status": fact.status}
        properties |= {"fact_type": fact.fact_type, "authority": fact.authority}
        properties |= {"subject": fact.subject, "predicate": fact.predicate, "object": fact.object}
        times = {"valid_from": fact.valid_from, "valid_until": fact.valid_until, "expires_at": fact.expires_at}
        properties |= {name: moment.isoformat() for name, moment in times.items() if moment}
        span = " until ".join(self._catalogue.dated(moment) for moment, _ in moments(fact))
        history = [f"Replaces {self._line(old)}" for old in self._catalogue.in_order(fact.supersedes)]
        history += [f"Replaced by {self._line(new)}" for new in self._catalogue.in_order([fact.superseded_by])]
        evidence = [
            blocks([self._line(source), *map(quoted, self._memories.quotes.get((key, source), []))])
            for source in self._catalogue.in_order(fact.source_episode_ids)
        ]
        return page(
            fact.fact,
            properties | _ids(fact),
            f"{_in_words(fact.status)} · from {span} · {self._link(scope_of(fact)[0])}",
            section("In conflict with", self._listed(self._rivals[key])),
            section("History", bullets(history)),
            section("Evidence", blocks(evidence)),
            section("Related facts", bullets(self._relations(key, fact))),
            section("Entities", self._named(self._entities_in[key])),
        )

    def _relations(self, key: str, fact: Fact) -> list[str]:
        facts = self._memories.facts
        outgoing = [related for related in fact.relations if related.semantic_id in facts]
        return [f"This {_in_words(one.type).lower()} {self._link(one.semantic_id)}" for one in outgoing] + [
            f"{self._link(other)} {_in_words(related.type).lower()} this"
            for other in self._catalogue.in_order(self._relating[key])
            for related in facts[other].relations
            if related.semantic_id == key
        ]

    def _episode(self, key: str, episode: Episode) -> str:
        properties: dict[str, Property] = {"type": "episode", "id": key, "occurred_at": episode.occurred_at.isoformat()}
        properties |= {"role": episode.role, "speaker": episode.speaker, "kind": episode.kind}
        properties["outcome"] = None if episode.outcome == "unknown" else episode.outcome
        return page(
            self._catalogue.entries[key].title,
            properties | _ids(episode),
            f"{self._catalogue.dated(episode.occurred_at)} · {self._link(scope_of(episode)[0])}",
            quoted(episode.raw_content),
            section("Source", escaped(episode.source or "")),
            section("Tags", bullets(map(escaped, episode.tags))),
            section("Files changed", bullets(map(escaped, episode.files_changed))),
            section("Commands run", blocks(map(quoted, episode.commands_run))),
            section("Memories used", self._listed(episode.memories_used)),
            section("Facts", self._listed([*self._citing[key], *episode.consolidated_into])),
            section("Entities", self._named(self._entities_in[key])),
        )

    def _entity(self, key: str, entity: Node) -> str:
        keys, facts = self._mentioning[key], self._memories.facts
        return page(
            entity.label,
            {"type": "entity", "id": key, "aliases": [entity.label, *entity.aliases]},
            self._link(scope_of(self._catalogue.memories[min(keys)])[0]),
            section("Current facts", self._listed(one for one in keys if one in facts and facts[one].active)),
            section("History", self._listed(one for one in keys if one in facts and not facts[one].active)),
            section("Episodes", self._listed(one for one in keys if one not in facts)),
        )

    def _timeline(self) -> dict[str, str]:
        memories, months = self._catalogue.memories, self._catalogue.months
        # At one moment, what was said comes first, then what it ended, then what it began.
        order = ["Episode", "Fact ends", "Fact begins"]
        days = defaultdict[str, list[tuple[datetime, int, str]]](list)
        for key in self._catalogue.in_order(memories):
            scope = f" · {self._link(scope_of(memories[key])[0])}" if len(self._scopes) > 1 else ""
            for moment, what in moments(memories[key]):
                days[day(moment)].append(
                    (moment, order.index(what), f"{moment:%H:%M} {what}: {self._link(key)}{scope}")
                )
        sections = _grouped(
            (date[:7], section(date, bullets(line for *_, line in sorted(days[date], key=lambda entry: entry[:2]))))
            for date in sorted(days)
        )
        pages = {}
        for place, key in enumerate(months):
            around = [self._link(other) for other in months[max(place - 1, 0) : place + 2] if other != key]
            pages[key] = page(key, {"type": "month"}, " · ".join([_TO_INDEX, *around]), *sections[key])
        return pages

    def _line(self, key: str) -> str:
        memory = self._catalogue.memories[key]
        span = " to ".join(day(moment) for moment, _ in moments(memory))
        if isinstance(memory, Episode):
            return f"{self._link(key)} · {span}"
        return f"{self._link(key)} · {'from ' if memory.status == 'active' else f'{memory.status}, '}{span}"

    def _listed(self, keys: Iterable[str]) -> str:
        return bullets(map(self._line, self._catalogue.in_order(keys)))

    def _named(self, entities: Iterable[str]) -> str:
        return bullets(map(self._link, self._catalogue.by_title(entities)))


def _grouped(pairs: Iterable[tuple[str, str]]) -> defaultdict[str, list[str]]:
    groups = defaultdict[str, list[str]](list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _ids(memory: Episode | Fact) -> dict[str, Property]:
    names = ("scope", "agent_id", "user_id", "session_id", "project_id", "task_id", "document_id")
    return {name: getattr(memory, name) for name in names}


def _in_words(name: str) -> str:
    return escaped(name.replace("_", " ").capitalize())
