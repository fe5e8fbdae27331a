"""Consolidate clusters of facts into higher-level ones.

It cannot go on for ever: only a fact event starts it, a new fact is a level above those that it rests on,
and the top level starts nothing.
"""

from collections.abc import Mapping, Sequence
from uuid import UUID

from remnant_core.derive.intake import Owner
from remnant_core.derive.llm.answers import SaidSummary, read_items
from remnant_core.derive.llm.prompting import origin_of, prompt
from remnant_core.derive.llm.related import RelatedFacts, can_be_shown, owner_of
from remnant_core.derive.llm.vocabulary import LEVELS
from remnant_core.derive.llm.wording import coverage, particulars, words
from remnant_core.derive.proposals import Proposals, ProposedFact
from remnant_core.derive.support import earliest_end, resting_on, support_of
from remnant_core.facts.model import Authority, Fact, FactType, Origin, Relation, RelationType
from remnant_core.facts.read import FactRow, load_rows
from remnant_core.models.llm import Llm
from remnant_core.models.llm_usage import Usage
from remnant_core.postgres.database import Connection, Database
from remnant_core.retrieval.embeddings import load_vectors

FEWEST_FACTS = 3
_MOST_FACTS = 12
_MOST_CALLS_A_RUN = 2
_MOST_SEEDS_A_RUN = 24
_MOST_SUMMARIES_A_CALL = 2
_SIMILARITY = 0.5
_LONGEST = 240


def level_of(fact: Fact) -> int:
    higher = fact.authority is Authority.DERIVED and fact.predicate in LEVELS
    return LEVELS.index(fact.predicate or "") + 1 if higher else 0


async def plan_summaries(
    database: Database, related: RelatedFacts, embedding_model: str, changed: Sequence[UUID]
) -> list[list[UUID]]:
    """Around each changed fact, its near neighbours of the same level on which no higher fact rests yet."""
    latest = list(dict.fromkeys(reversed(changed)))[:_MOST_SEEDS_A_RUN]
    async with database.connection() as connection:
        rows = await _with_remaining_support(connection, latest)
        seeds = [row for row in rows if can_be_shown(row.fact) and level_of(row.fact) < len(LEVELS)][:_MOST_SEEDS_A_RUN]
        meanings = await load_vectors(connection, embedding_model, [seed.wording_id for seed in seeds])
    clusters, taken = list[list[UUID]](), set[UUID]()
    for seed in seeds:
        if seed.fact.semantic_id in taken or seed.wording_id not in meanings:
            continue
        [hits] = await related.nearest(owner_of(seed), [meanings[seed.wording_id]], 3 * _MOST_FACTS)
        near = [hit.item_id for hit in hits if hit.score >= _SIMILARITY and hit.item_id not in taken]
        members = await _free(database, related, owner_of(seed), seed.fact, near)
        if len(members) >= FEWEST_FACTS:
            clusters.append(members)
            taken.update(members)
        if len(clusters) == _MOST_CALLS_A_RUN:
            break
    return clusters


async def _with_remaining_support(connection: Connection, ids: Sequence[UUID]) -> list[FactRow]:
    """A higher fact that ended with some of its support leaves the rest to be consolidated again.

    One that a caller ended, with its support whole, does not: it would come straight back.
    """
    rows = list((await load_rows(connection, ids)).values())
    for ended in [row.fact for row in rows if level_of(row.fact) and not row.fact.active]:
        remaining = [row for row in (await load_rows(connection, support_of(ended))).values() if row.fact.active]
        if len(remaining) < len(support_of(ended)):
            rows = [*remaining, *rows]
    return rows


async def _free(database: Database, related: RelatedFacts, owner: Owner, seed: Fact, near: list[UUID]) -> list[UUID]:
    facts = await related.load(owner, [seed.semantic_id, *near])
    peers = [fact.semantic_id for fact in facts if level_of(fact) == level_of(seed)]
    async with database.connection() as connection:
        used = {key for higher in await resting_on(connection, owner.stream_id, peers) for key in support_of(higher)}
    return [] if seed.semantic_id in used else [key for key in peers if key not in used][:_MOST_FACTS]


async def summarise(llm: Llm, usage: Usage, facts: Sequence[Fact]) -> Proposals:
    shown = {f"f{number}": fact for number, fact in enumerate(facts, 1)}
    answer = await llm.ask(prompt("summary", facts=[{"id": k, "fact": f.fact} for k, f in shown.items()]), usage)
    said = read_items(answer, "summaries", SaidSummary, usage)
    checked = (_checked(summary, shown, origin_of(llm.model)) for summary in said)
    accepted = tuple(filter(None, checked))[:_MOST_SUMMARIES_A_CALL]
    usage.rejected += len(said) - len(accepted)
    return Proposals(accepted)


def _checked(said: SaidSummary, shown: Mapping[str, Fact], origin: Origin) -> ProposedFact | None:
    """A generalisation needs new words, so only its names and numbers can be held to its support."""
    sentence, labels = " ".join(said.fact.split()), list(dict.fromkeys(said.labels))
    if len(labels) < 2 or not set(labels) <= shown.keys() or not 0 < len(sentence) <= _LONGEST:
        return None
    support = [shown[label] for label in labels]
    held = [words(fact.fact) for fact in support]
    every_word, names = set[str]().union(*held), particulars(sentence)
    if not words(sentence) & every_word or (names and coverage(names, every_word) < 1) or words(sentence) in held:
        return None
    subjects = {fact.subject for fact in support}
    return ProposedFact(
        fact=sentence,
        origin=origin,
        quotes=(),
        # A slot of its own for each level, so that it can never be taken for a repeat of what it rests on.
        subject=(subjects.pop() if len(subjects) == 1 else None) or "memory",
        predicate=LEVELS[level_of(support[0])],
        fact_type=FactType.PATTERN,
        valid_until=earliest_end(support),
        confidence=round(0.9 * min(fact.confidence for fact in support), 2),
        importance=max(fact.importance for fact in support),
        relations=tuple(Relation(RelationType.DERIVES, fact.semantic_id) for fact in support),
    )
