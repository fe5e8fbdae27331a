"""Answer a retrieval: gather candidates, rank episodes and facts, and write the prompt."""

import asyncio
import time
from collections import Counter
from uuid import UUID

from msgspec.structs import asdict

from remnant_core.auth.caller import Caller
from remnant_core.episodes.model import Episode
from remnant_core.episodes.read import load_episodes
from remnant_core.episodes.reinforcement import last_successes
from remnant_core.errors import Invalid
from remnant_core.models.embedder import Embedder
from remnant_core.postgres.database import Database
from remnant_core.retrieval.beliefs import Beliefs, is_past, load_beliefs
from remnant_core.retrieval.episode_search import RankedEpisode, rank_episodes
from remnant_core.retrieval.fact_search import RankedFact, load_rivals, rank_facts
from remnant_core.retrieval.features import describe
from remnant_core.retrieval.gathering import Gathered, Progress, Stores, gather
from remnant_core.retrieval.prompt import Material, build_prompt
from remnant_core.retrieval.ranking import load_ranking
from remnant_core.retrieval.requests import EpisodeHit, FactHit, Retrieval, RetrieveRequest, Strategy, Trace
from remnant_core.retrieval.uses import UseCounter, load_uses
from remnant_core.settings import Settings
from remnant_core.stores.graph import Graph
from remnant_core.stores.vectors import Vectors


class Retriever:
    def __init__(
        self, database: Database, settings: Settings, embedder: Embedder, vectors: Vectors, graph: Graph
    ) -> None:
        self._database = database
        self._stores = Stores(database, embedder, vectors, graph)
        self._baseline = settings.embedding_baseline
        self._ranking = load_ranking(settings.ranking_file)
        self._uses = UseCounter(database)
        self._reranker = None
        if settings.reranker_model is not None:
            from remnant_core.models.reranker import Reranker  # onnxruntime is loaded only where it is used

            self._reranker = Reranker(settings.reranker_model, settings)

    async def close(self) -> None:
        await self._uses.close()

    async def retrieve(self, caller: Caller, request: RetrieveRequest) -> Retrieval:
        started, progress = time.perf_counter(), Progress()
        if request.strategy is Strategy.CROSS_ENCODER and self._reranker is None:
            raise Invalid("The strategy cross_encoder needs a model: set REMNANT_RERANKER_MODEL on the service.")
        breadth = self._ranking.breadth.for_top(request.top_k)
        gathered = await gather(self._stores, caller, request, breadth, self._baseline, progress)
        reach = gathered.reach
        with progress.stage("rank"):
            ranked = await self._rank_episodes(gathered)
        with progress.stage("facts"):
            shown = [turn for hit in ranked if hit.bears for turn in (hit, *hit.companions)]
            episode_ids = list(dict.fromkeys(hit.candidate.episode_id for hit in (*ranked, *shown)))
            beliefs, episodes = await asyncio.gather(
                self._load_beliefs(gathered, episode_ids), self._load_episodes(caller, episode_ids)
            )
            hits = _with_episodes(ranked, episodes)
            facts = await self._rank_facts(gathered, beliefs, ranked) if request.include_semantic else []
            bearing = [hit.fact for hit in facts if hit.bears]
            disputed = [fact.semantic_id for fact in bearing if beliefs.rows[fact.semantic_id].disputed]
            rivals = await load_rivals(self._database, reach, disputed)
        with progress.stage("prompt"):
            material = Material(
                facts=bearing,
                rivals=rivals,
                episodes=_with_episodes(shown, episodes),
                outdated=_outdated(gathered, beliefs),
                moment=reach.moment,
                terms=set(gathered.query.terms.tolist()),
                name_users=request.all_users,
            )
            prompt = build_prompt(material, request.token_budget)
        self._uses.count(episode.episode_id for _, episode in hits)
        return Retrieval(
            episodes=[
                EpisodeHit(
                    episode=episode,
                    score=hit.score,
                    retrieval_source=hit.candidate.source,
                    span=hit.span,
                    in_prompt=episode.episode_id in prompt.shown,
                    outdated=episode.episode_id in material.outdated,
                    explain=hit.reasons,
                )
                for hit, episode in hits
            ],
            semantic_memories=[
                FactHit(
                    **asdict(hit.fact),
                    score=hit.score,
                    in_prompt=hit.fact.semantic_id in prompt.shown,
                    explain=hit.reasons,
                )
                for hit in facts
            ],
            injection_prompt=prompt.text,
            tokens=prompt.tokens,
            latency_ms=round((time.perf_counter() - started) * 1000),
            pending=progress.pending,
            degraded=progress.degraded,
            explain=_trace(gathered, beliefs, progress) if request.explain else None,
        )

    async def _rank_episodes(self, gathered: Gathered) -> list[RankedEpisode]:
        reach, candidates = gathered.reach, gathered.candidates
        if not candidates:
            return []
        # Use counts only offset decay. With no policy, reading never changes what a later read gives.
        ids = [each.episode_id for each in candidates]
        uses = await load_uses(self._database, ids) if reach.decay else {}
        successes = await last_successes(self._database, ids, reach.now) if reach.decay else {}
        reranker = self._reranker if reach.request.strategy is Strategy.CROSS_ENCODER else None
        pool = describe(gathered.query, candidates, gathered.neighbourhood)
        return await rank_episodes(pool, reach, gathered.query, self._ranking, uses, successes, reranker)

    async def _load_beliefs(self, gathered: Gathered, episode_ids: list[UUID]) -> Beliefs:
        model = self._stores.embedder.name
        async with self._database.connection() as connection:
            return await load_beliefs(connection, gathered.reach, model, gathered.fact_ids, episode_ids)

    async def _load_episodes(self, caller: Caller, episode_ids: list[UUID]) -> dict[UUID, Episode]:
        """Whole, and afresh: one that was erased while the ranking ran is left out."""
        async with self._database.connection() as connection:
            return await load_episodes(connection, episode_ids, caller) if episode_ids else {}

    async def _rank_facts(self, gathered: Gathered, beliefs: Beliefs, ranked: list[RankedEpisode]) -> list[RankedFact]:
        sources = {hit.candidate.episode_id: hit.match for hit in ranked}
        return await rank_facts(
            self._database, self._stores.embedder, gathered.reach, gathered.query, beliefs, sources, self._ranking.facts
        )


def _with_episodes(hits: list[RankedEpisode], episodes: dict[UUID, Episode]) -> list[tuple[RankedEpisode, Episode]]:
    return [(hit, episodes[key]) for hit in hits if (key := hit.candidate.episode_id) in episodes]


def _outdated(gathered: Gathered, beliefs: Beliefs) -> set[UUID]:
    """The episodes that gave a fact which has ended. One that also gave its successor tells of the change itself."""
    outdated = set()
    for key, row in beliefs.rows.items():
        if is_past(row.fact, gathered.reach):
            heir = beliefs.rows[beliefs.heirs[key]].fact.source_episode_ids if key in beliefs.heirs else ()
            outdated |= set(row.fact.source_episode_ids) - set(heir)
    return outdated


def _trace(gathered: Gathered, beliefs: Beliefs, progress: Progress) -> Trace:
    return Trace(
        strategy=gathered.reach.request.strategy,
        stages_ms=progress.stages_ms,
        candidates={**Counter(each.source.value for each in gathered.candidates), "facts": len(beliefs.rows)},
        dates=[date.label for date in gathered.query.dates],
    )
