"""The rule form of both stages: gives the rules their episodes, off the event loop."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from uuid import UUID

from remnant_core.derive import rules
from remnant_core.derive.antecedents import quote_antecedents
from remnant_core.derive.backfills import choose_later, only_endings
from remnant_core.derive.clusters import Vector, cluster
from remnant_core.derive.forms import Derived, joined
from remnant_core.derive.intake import Owner, find_newest_facts, find_recent, load_earlier
from remnant_core.derive.judged.review import Review
from remnant_core.derive.proposals import Proposals, ProposedFact
from remnant_core.episodes.model import Episode, Parse
from remnant_core.episodes.read import load_episodes
from remnant_core.facts.model import Fact, Origin
from remnant_core.facts.read import load_facts
from remnant_core.judge.shared import SharedJudge
from remnant_core.postgres.database import Connection, Database
from remnant_core.retrieval.embeddings import load_vectors
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job

_EARLIER_TURNS = 4
_KNOWN_FACTS = 500
_WINDOW = 300  # how far back in its stream a topic may recur, or a backfilled fact may have been ended
_PATTERN_SIMILARITY = 0.4
_PATTERN_EPISODES = 12
_RECURRING = 3
# Restating a fact costs as much as it has sources, and a favourite topic would gather them without end.
_PROVEN_SOURCES = 30


class RuleParser:
    batch_size = 200

    async def parse(self, job: Job, episodes: Sequence[Episode]) -> dict[UUID, tuple[Parse, Origin]]:
        return await asyncio.to_thread(lambda: {e.episode_id: (rules.parse(e), rules.ORIGIN) for e in episodes})


class RuleConsolidator:
    batch_size = 200

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._model = settings.embedding_model
        self._judge = SharedJudge(settings)
        self._turn = asyncio.Lock()

    async def plan(self, owner: Owner, ids: Sequence[UUID]) -> list[list[UUID]]:
        return [list(ids[start : start + self.batch_size]) for start in range(0, len(ids), self.batch_size)]

    async def derive(self, job: Job, owner: Owner, episodes: Sequence[Episode]) -> Derived:
        async with self._database.connection() as connection:
            recent = await find_recent(connection, owner, _WINDOW)
            vectors = await load_vectors(connection, self._model, [*recent, *(e.episode_id for e in episodes)])
            topics = await _topics(connection, episodes, list(recent), vectors)
            later = await load_episodes(connection, await asyncio.to_thread(choose_later, episodes, recent, vectors))
            in_turn = sorted([*episodes, *later.values()], key=lambda episode: episode.occurred_at)
            earlier = await load_earlier(connection, in_turn, _EARLIER_TURNS)
            known = await load_facts(connection, await find_newest_facts(connection, owner, _KNOWN_FACTS))
        stated = _statements(in_turn, later.keys(), earlier, known.values(), self._judge)
        read = chain(stated, _patterns(episodes, topics, known.values()))
        parts = []
        while (part := await self._step(read)) is not None:
            parts.append(part)
        return Derived(joined(parts), {e.episode_id: e for e in chain(*earlier.values(), *topics, in_turn)})

    async def plan_summaries(self, job: Job, changed: Sequence[UUID]) -> list[list[UUID]]:
        """Saying what several facts have in common takes a model."""
        return []

    async def summarise(self, job: Job, fact_ids: Sequence[UUID]) -> Derived:
        return Derived(Proposals(), {})

    async def _step(self, read: Iterator[Proposals]) -> Proposals | None:
        """An episode at a time, and the jobs in turn: they take one core between them, and each can be cancelled."""
        async with self._turn:
            return await asyncio.to_thread(next, read, None)


async def _topics(
    connection: Connection, episodes: Sequence[Episode], recent: Sequence[UUID], vectors: Mapping[UUID, Vector]
) -> list[list[Episode]]:
    """The clusters that the new episodes form with each other and with those of earlier runs."""
    known = {episode.episode_id: episode for episode in episodes}
    # Newest first, so that where a topic has more episodes than a cluster takes, the oldest are left out.
    clusters = cluster([*reversed(known), *reversed(recent)], vectors, _PATTERN_SIMILARITY, _PATTERN_EPISODES)
    clusters = [keys for keys in clusters if len(keys) >= _RECURRING and keys[0] in known]
    known |= await load_episodes(connection, set(chain(*clusters)) - known.keys())
    return [[known[key] for key in reversed(keys) if key in known] for keys in clusters]


def _statements(
    episodes: Sequence[Episode],
    read_before: Set[UUID],
    earlier: Mapping[UUID, Sequence[Episode]],
    known: Iterable[Fact],
    shared: SharedJudge,
) -> Iterator[Proposals]:
    amend = Review(judge).amend if (judge := shared.get()) else None
    # An episode that is read again must not meet its own facts.
    others = [fact for fact in known if read_before.isdisjoint(fact.source_episode_ids[:1])]
    stated: list[ProposedFact] = []
    unread = {episode.episode_id for episode in episodes} - read_before
    for episode, proposals in zip(episodes, rules.derive_in_turn(episodes, earlier, others, amend), strict=True):
        if episode.episode_id in read_before:
            proposals = only_endings(proposals, stated)
        else:
            stated += proposals.facts
        yield quote_antecedents(proposals, episode, earlier[episode.episode_id])
        unread.discard(episode.episode_id)
        if not unread and not stated:
            return  # there is nothing that the later episodes could end


def _patterns(
    episodes: Sequence[Episode], topics: Sequence[Sequence[Episode]], known: Iterable[Fact]
) -> Iterator[Proposals]:
    new = {episode.episode_id for episode in episodes}
    proven = {(f.subject, f.predicate, f.object) for f in known if f.evidence_count >= _PROVEN_SOURCES}
    for topic in topics:
        # A pattern in the old episodes alone was stated when they were new.
        patterns = [f for f in rules.patterns(topic).facts if (f.subject, f.predicate, f.object) not in proven]
        yield Proposals(tuple(fact for fact in patterns if any(quote.episode_id in new for quote in fact.quotes)))
