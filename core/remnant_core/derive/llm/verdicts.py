"""Turn the model's answer into proposals, keeping only what code can confirm."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from msgspec.structs import replace

from remnant_core import limits
from remnant_core.derive.llm.answers import SaidFact, SaidRetraction, read_items, share
from remnant_core.derive.llm.dating import date_fact
from remnant_core.derive.llm.excerpts import Excerpt
from remnant_core.derive.llm.grounding import Statement, ends, ground, quotes_value
from remnant_core.derive.llm.quotes import Evidence, find_evidence
from remnant_core.derive.llm.vocabulary import FACT_TYPES, LEVELS, OPPOSITES, PREDICATES, USER
from remnant_core.derive.llm.wording import THE_USER, particulars, words
from remnant_core.derive.proposals import Claim, Proposals, ProposedFact, ProposedRetraction
from remnant_core.episodes.model import Role
from remnant_core.facts.model import Cardinality, Fact, FactType, Origin
from remnant_core.models.llm_usage import Usage

_FIRST_PERSON = ("i", "me", "myself", "我")


class _Held(NamedTuple):
    """A fact that a verdict may end: a stored one, or one taken earlier from the same answer."""

    statement: Statement
    target: Claim | UUID
    since: datetime
    sources: Collection[UUID]

    def is_ended_by(self, evidence: Evidence) -> bool:
        episode = evidence.excerpt.episode
        later = self.since <= episode.occurred_at and episode.episode_id not in self.sources
        return later and ends(self.statement, evidence)


class Judge:
    """Checks one answer against what its prompt showed, by label. Whatever fails is counted in `usage`."""

    def __init__(self, shown: Mapping[str, Excerpt], known: Mapping[str, Fact], origin: Origin, usage: Usage) -> None:
        self._shown = shown
        self._known = {label: statement_of(fact) for label, fact in known.items()}
        self._held = {
            label: _Held(self._known[label], _target(fact), fact.valid_from, fact.source_episode_ids)
            for label, fact in known.items()
        }
        self._origin = origin
        self._usage = usage

    def judge(self, answer: dict[str, Any]) -> Proposals:
        facts, retractions = list[ProposedFact](), list[ProposedRetraction]()
        for said in read_items(answer, "facts", SaidFact, self._usage):
            accepted = list(self._facts(said))
            self._usage.rejected += not accepted
            facts += accepted
        for retracted in read_items(answer, "retractions", SaidRetraction, self._usage):
            retraction = self._retraction(retracted)
            self._usage.rejected += retraction is None
            retractions += [retraction] if retraction else []
        return Proposals(tuple(dict.fromkeys(facts)), tuple(dict.fromkeys(retractions)))

    def _facts(self, said: SaidFact) -> Iterator[ProposedFact]:
        """One assertion for each episode that states it, so that each has its own time and can be erased alone."""
        if max(len(said.fact), len(said.subject), len(said.predicate), len(str(said.object))) > limits.FACT_CHARS // 2:
            return
        stated_in = set[UUID]()
        for evidence in find_evidence(said.evidence, self._shown):
            episode = evidence.excerpt.episode
            if episode.episode_id not in stated_in and (fact := self._fact(said, evidence)):
                stated_in.add(episode.episode_id)
                yield fact

    def _fact(self, said: SaidFact, evidence: Evidence) -> ProposedFact | None:
        claim = self._claim(said, evidence.excerpt)
        said_at = evidence.excerpt.episode.occurred_at
        dated = date_fact(replace(said, fact=claim.sentence), evidence, claim.fact_type is FactType.EVENT)
        # A plan is known from when it is told. Only a value that will take over a slot waits for its day.
        waits = claim.cardinality is Cardinality.ONE
        since = dated.since if dated.since and (waits or dated.since <= said_at) else None
        until = None if claim.fact_type is FactType.EVENT else dated.until
        if until and until <= (since or said_at):
            return None  # over, with no known beginning: there is nowhere in time to put it
        past = until is not None and until <= said_at
        quotes = ground(replace(claim, sentence=dated.undated), evidence, self._shown.values(), past)
        if quotes is None:
            return None
        claim = self._as_repeat(replace(claim, sentence=dated.sentence), said.repeats, evidence)
        replaced = [old for label in said.replaces if (old := self._replaced(claim, label, evidence))]
        slotted = bool(claim.subject and claim.predicate and claim.object)
        if slotted and (opposite := OPPOSITES.get(claim.slot[1])):
            # Unasked, since the opposite may be written later and have been said earlier.
            replaced.append(Claim(claim.subject, opposite, claim.object))
        if slotted and said.id:
            own = Claim(claim.subject, claim.predicate, claim.object)
            self._held.setdefault(said.id, _Held(claim, own, said_at, [evidence.quote.episode_id]))
        return ProposedFact(
            fact=claim.sentence,
            origin=self._origin,
            quotes=tuple(quotes),
            subject=claim.subject if slotted else None,
            predicate=claim.predicate if slotted else None,
            object=claim.object if slotted else None,
            cardinality=claim.cardinality if slotted else Cardinality.MANY,
            fact_type=claim.fact_type,
            valid_from=since,
            valid_until=until,
            importance=share(said.importance),
            replaces=tuple(dict.fromkeys(old for old in replaced if isinstance(old, Claim))),
            supersedes=tuple(old for old in replaced if isinstance(old, UUID)),
        )

    def _claim(self, said: SaidFact, excerpt: Excerpt) -> Statement:
        (subject, sentence), predicate = _named(said, excerpt), said.predicate.strip()
        claim = Statement(
            sentence=sentence,
            subject=subject,
            predicate="" if predicate in LEVELS else predicate,
            object=str(said.object).strip(),
            cardinality=Cardinality.ONE if said.cardinality == Cardinality.ONE else Cardinality.MANY,
            fact_type=next((kind for kind in FACT_TYPES if kind == said.type), FactType.FACTUAL),
        )
        if claim.belies_its_slot:
            return replace(claim, predicate="", cardinality=Cardinality.MANY)
        # A slot's cardinality is not the model's to change: calling allergies "one" would end all but the last.
        settled = [old.cardinality for old in self._known.values() if old.slot == claim.slot]
        if common := PREDICATES.get(claim.slot[1]):
            settled = [common.cardinality]
        return replace(claim, cardinality=settled[0]) if settled else claim

    def _as_repeat(self, claim: Statement, label: str, evidence: Evidence) -> Statement:
        """Given the stored fact's slot and value, a repeat reinforces it instead of standing beside it."""
        named = self._known.get(label)
        if named and self._repeats(claim, named, evidence):
            if named.object:
                return replace(named, sentence=claim.sentence)
            return named  # a fact with no slot is known by its sentence
        self._usage.rejected += bool(label)
        for old in self._known.values():
            if old.object and old.slot == claim.slot and old.value == claim.value:
                return replace(old, sentence=claim.sentence)
        return claim

    def _repeats(self, claim: Statement, old: Statement, evidence: Evidence) -> bool:
        if old.negative != claim.negative or not ground(old, evidence, ()):
            return False
        if not old.object:
            return True
        # Both ways must hold, or "New York" would repeat "York".
        adds_nothing = particulars(claim.sentence) <= words(f"{old.sentence} {old.subject} {old.object}")
        return old.slot[0] == claim.slot[0] and quotes_value(old, evidence) and adds_nothing

    def _replaced(self, claim: Statement, label: str, evidence: Evidence) -> Claim | UUID | None:
        old = self._held.get(label)
        if old and claim.cardinality is Cardinality.ONE and claim.object and old.statement.slot == claim.slot:
            return None  # the slot's timeline does that, rightly even where this is the older statement
        if old and old.is_ended_by(evidence):
            return old.target
        self._usage.rejected += 1
        return None

    def _retraction(self, said: SaidRetraction) -> ProposedRetraction | None:
        if old := self._held.get(said.known_fact):
            for evidence in find_evidence(said.evidence, self._shown):
                if old.is_ended_by(evidence):
                    return ProposedRetraction(target=old.target, origin=self._origin, quotes=(evidence.quote,))
        return None


def _named(said: SaidFact, excerpt: Excerpt) -> tuple[str, str]:
    """The subject and the sentence, with one name for the speaker however the model put it."""
    subject, sentence = said.subject.strip(), " ".join(said.fact.split())
    of_the_user = re.match(r"The user\b", sentence)
    lowered = subject.lower().removeprefix("the ")
    if lowered in _FIRST_PERSON or THE_USER.fullmatch(lowered) or (not subject and sentence.startswith("The user ")):
        subject = USER
    if excerpt.part.role is Role.USER and (name := excerpt.speaker):
        subject = name + subject.removeprefix(USER) if subject.split("'")[0] == USER else subject
        sentence = name + sentence[of_the_user.end() :] if of_the_user else sentence
    return subject, sentence


def statement_of(fact: Fact) -> Statement:
    slotted = bool(fact.subject and fact.predicate and fact.object and words(fact.object))
    return Statement(
        sentence=fact.fact,
        subject=fact.subject or "",
        predicate=fact.predicate or "",
        object=fact.object or "" if slotted else "",
        cardinality=fact.cardinality,
        fact_type=fact.fact_type,
    )


def _target(fact: Fact) -> Claim | UUID:
    """By value where there is one, so that an earlier statement of it that is backfilled later ends too."""
    if fact.subject and fact.predicate and fact.object:
        return Claim(fact.subject, fact.predicate, fact.object)
    return fact.semantic_id
