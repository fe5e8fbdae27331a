"""The LLM form of consolidation: chooses what the model sees, and keeps the count of what it costs."""

import asyncio
from collections.abc import Sequence
from itertools import chain
from uuid import UUID

from remnant_core.derive.clusters import cluster, pack
from remnant_core.derive.forms import Derived
from remnant_core.derive.intake import Owner, load_earlier
from remnant_core.derive.llm.excerpts import excerpts_of
from remnant_core.derive.llm.reading import Reading
from remnant_core.derive.llm.related import MOST_RELATED, RelatedFacts
from remnant_core.derive.llm.summaries import FEWEST_FACTS, level_of, plan_summaries, summarise
from remnant_core.derive.proposals import Proposals
from remnant_core.episodes.model import Episode
from remnant_core.episodes.read import load_episodes
from remnant_core.facts.read import load_facts
from remnant_core.models.llm import Llm
from remnant_core.models.llm_usage import metered
from remnant_core.postgres.database import Database
from remnant_core.retrieval.embeddings import load_vectors
from remnant_core.settings import Settings
from remnant_core.stores.vectors import open_vectors
from remnant_core.work.jobs import Job

_SIMILARITY = 0.35
_MOST_EPISODES = 20
_EARLIER_TURNS = 2


class LlmConsolidator:
    batch_size = 40

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._llm = Llm(settings)
        self._related = RelatedFacts(database, open_vectors(settings))
        self._embedding_model = settings.embedding_model
        self._room = settings.llm_prompt_chars

    async def plan(self, owner: Owner, ids: Sequence[UUID]) -> list[list[UUID]]:
        async with self._database.connection() as connection:
            episodes = await load_episodes(connection, ids)
            vectors = await load_vectors(connection, self._embedding_model, ids)
        sizes = await asyncio.to_thread(lambda: {key: self._size(episode) for key, episode in episodes.items()})
        clusters = cluster([key for key in ids if key in sizes], vectors, _SIMILARITY, _MOST_EPISODES)
        return pack(clusters, sizes.__getitem__, self._room, _MOST_EPISODES)

    async def derive(self, job: Job, owner: Owner, episodes: Sequence[Episode]) -> Derived:
        async with self._database.connection() as connection:
            earlier = await load_earlier(connection, episodes, _EARLIER_TURNS)
            vectors = await load_vectors(connection, self._embedding_model, [e.episode_id for e in episodes])
        # Higher-level facts follow their support, so the model is given no chance to end or repeat one.
        known = [fact for fact in await self._related.around(owner, list(vectors.values())) if not level_of(fact)]
        async with metered(self._database, job, self._llm.model) as usage:
            proposals = await Reading(self._llm, usage, known[:MOST_RELATED], earlier).read(episodes, self._room)
        return Derived(proposals, {e.episode_id: e for e in chain(*earlier.values(), episodes)})

    async def plan_summaries(self, job: Job, changed: Sequence[UUID]) -> list[list[UUID]]:
        return await plan_summaries(self._database, self._related, self._embedding_model, changed) if changed else []

    async def summarise(self, job: Job, fact_ids: Sequence[UUID]) -> Derived:
        async with self._database.connection() as connection:
            found = await load_facts(connection, fact_ids)
        facts = {fact.semantic_id: fact for key in fact_ids if (fact := found.get(key)) and fact.active}
        if len(facts) < FEWEST_FACTS:
            return Derived(Proposals(), {})
        async with metered(self._database, job, self._llm.model) as usage:
            return Derived(await summarise(self._llm, usage, list(facts.values())), facts)

    def _size(self, episode: Episode) -> int:
        return sum(excerpt.size for excerpt in excerpts_of(episode, self._room))
