"""From candidate facts to ranked ones."""

from collections.abc import Collection, Mapping
from uuid import UUID

import numpy as np
from msgspec import Struct

from remnant_core.facts.conflicts import open_conflicts
from remnant_core.facts.model import Fact
from remnant_core.facts.read import load_rows
from remnant_core.models.embedder import Embedder
from remnant_core.postgres.database import Database
from remnant_core.retrieval.beliefs import Belief, Beliefs, allowed_facts, answers, has_fact_filters
from remnant_core.retrieval.embeddings import Chunk
from remnant_core.retrieval.from_log import READ_AT_ONCE, read_now
from remnant_core.retrieval.matching import match, term_matrix
from remnant_core.retrieval.passages import fact_passages
from remnant_core.retrieval.query import Query
from remnant_core.retrieval.ranking import Weights
from remnant_core.retrieval.reach import Reach
from remnant_core.retrieval.requests import Reasons
from remnant_core.retrieval.scoring import Scores, bears, fact_prior, relevance, weigh

# A name in the query makes every fact about that person bear on it a little. Past the first few, that is not enough.
_ALWAYS_SHOWN, _SHARE_OF_BEST = 4, 0.3


class RankedFact(Struct, frozen=True):
    fact: Fact
    score: float
    bears: bool
    reasons: Reasons | None


async def rank_facts(
    database: Database,
    embedder: Embedder,
    reach: Reach,
    query: Query,
    beliefs: Beliefs,
    sources: Mapping[UUID, float],
    weights: Weights,
) -> list[RankedFact]:
    """`sources` holds the best episodes that bear on the query, each with how well it matches."""
    rows = list(beliefs.rows.values())
    wanted = {row.fact.semantic_id for row in rows if answers(row.fact, reach)}
    if not wanted:
        return []
    if has_fact_filters(reach):
        async with database.connection() as connection:
            wanted = set(await allowed_facts(connection, reach, list(wanted), len(wanted)))
    chunks = {row.wording_id: [row.chunk] for row in rows if row.chunk}
    chunks |= await _read_unrecorded(embedder, query, [row for row in rows if row.wording_id not in chunks])
    # Newest first, which the stable sort below keeps for equals.
    rows.sort(key=lambda row: (row.fact.valid_from, row.fact.created_at, row.fact.semantic_id), reverse=True)
    facts = [row.fact for row in rows]
    matches = match(query, [chunks[row.wording_id] for row in rows])
    source = [max((sources.get(key, 0.0) for key in fact.source_episode_ids), default=0.0) for fact in facts]
    features = {
        "dense": matches.dense,
        "keyword": matches.keyword,
        "late": matches.late,
        "literal": matches.literal,
        "source": np.array(source),
    }
    bearing = bears(query, matches)
    # Whatever made a replaced fact match is asked of the one that holds in its place.
    row_of = {fact.semantic_id: index for index, fact in enumerate(facts)}
    features = {name: column.copy() for name, column in features.items()}
    for old, heir in beliefs.heirs.items():
        bearing[row_of[heir]] |= bearing[row_of[old]] or source[row_of[old]] > 0
        for column in features.values():
            column[row_of[heir]] = max(column[row_of[heir]], column[row_of[old]])
    contributions = weigh(features, weights)
    policy = reach.decay
    scores = Scores(
        features=features,
        contributions=contributions,
        relevance=relevance(contributions, matches),
        prior=np.array([fact_prior(fact) for fact in facts]),
        decay=np.array([policy.factor(f.fact_type, f.reinforced_at, reach.now) if policy else 1.0 for f in facts]),
    )
    total = scores.total
    best = [row for row in np.argsort(-total, kind="stable").tolist() if facts[row].semantic_id in wanted]
    for row in best[_ALWAYS_SHOWN:]:
        bearing[row] &= bool(scores.relevance[row] >= _SHARE_OF_BEST * scores.relevance[best].max())
    return [
        RankedFact(facts[row], float(total[row]), bearing[row], scores.reasons(row) if reach.request.explain else None)
        for row in best[: reach.request.top_k]
    ]


async def load_rivals(database: Database, reach: Reach, fact_ids: Collection[UUID]) -> dict[UUID, list[Fact]]:
    """For each fact in an open conflict whose parties the request all sees, the other parties."""
    if not fact_ids:
        return {}
    async with database.connection() as connection:
        conflicts = await open_conflicts(connection, fact_ids, reach.caller)
        parties = await load_rows(connection, {key for each in conflicts for key in each.semantic_ids}, reach.caller)
    seen = {key: row.fact for key, row in parties.items() if row.audience_id in reach.audiences}
    rivals: dict[UUID, list[Fact]] = {}
    for conflict in sorted(conflicts, key=lambda conflict: (conflict.created_at, conflict.conflict_id)):
        if seen.keys() >= set(conflict.semantic_ids):
            for key in conflict.semantic_ids:
                rivals.setdefault(key, []).extend(seen[other] for other in conflict.semantic_ids if other != key)
    return rivals


async def _read_unrecorded(embedder: Embedder, query: Query, rows: list[Belief]) -> dict[UUID, list[Chunk]]:
    """Facts that the embed stage has not reached. The model reads the likeliest: by keyword, then the newest."""
    if not rows:
        return {}
    rows = sorted(rows, key=lambda row: row.fact.created_at, reverse=True)
    passages = [fact_passages(row.fact.fact)[0] for row in rows]
    chunks = [Chunk.of(*passage, None) for passage in passages]
    if query.embedding is not None:
        likeliest = np.argsort(-term_matrix(query, chunks).sum(axis=1), kind="stable")[:READ_AT_ONCE]
        for index, chunk in zip(likeliest, await read_now(embedder, [passages[i] for i in likeliest]), strict=True):
            chunks[index] = chunk
    return {row.wording_id: [chunk] for row, chunk in zip(rows, chunks, strict=True)}
