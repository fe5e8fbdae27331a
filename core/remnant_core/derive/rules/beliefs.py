"""The facts that stand while a run of episodes is read, so that "I sold the Civic" can find the one it ends."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from msgspec import Struct

from remnant_core.derive.proposals import Claim, Proposals, ProposedFact
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.grammar.figures import Figures, figures
from remnant_core.derive.rules.grammar.lexicon import RELATIONS, WORDS, singular
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, tokenize
from remnant_core.facts.model import Cardinality, Fact, FactType, Quote

NOTE = "said"  # the predicate of a fact in the writer's own words, which only the judge can revise
_NEVER_REVISED = (FactType.EVENT, FactType.PATTERN)
_PAST_SLOTS = ("lived_in", "worked_at", "graduated")
_FRAMING = frozenset(
    {"user", "assistant", "want", "new", "old", "current", "own", "little", "whole", "regular", "usual"}
)


_KINDRED = {word: entry.split("/")[0] for entry in WORDS["kindred"] for word in entry.split("/")}


class Belief(Struct, frozen=True, eq=False):
    claim: Claim
    text: str
    kind: FactType
    since: datetime
    tokens: tuple[Token, ...]
    topic: frozenset[str]  # the stems of its sentence and its predicate
    value: frozenset[str]
    figures: Figures
    coded: frozenset[str]  # the stems that are addresses or identifiers

    @property
    def names(self) -> frozenset[str]:
        return names_in(self.tokens) & self.topic

    @property
    def worded(self) -> frozenset[str]:
        """The topic, without what only the predicate says."""
        return stems(self.tokens) & self.topic


def names_in(tokens: Tokens) -> frozenset[str]:
    return stems([t for t in tokens if (t.capital and not t.low.endswith("days")) or t.kind is Kind.CODE])


def stems(tokens: Tokens) -> frozenset[str]:
    """The content words, in a form that inflection does not change."""
    words = (token for token in tokens if token.plain and token.kind in (Kind.WORD, Kind.CODE))
    bases = (
        token.lemma if token.lemma not in ("", token.low) else singular(token.low.removesuffix("'s")) for token in words
    )
    return frozenset(_KINDRED.get(base, base) for base in bases) - _FRAMING


def is_revisable(fact: Fact | ProposedFact) -> bool:
    return fact.fact_type not in _NEVER_REVISED and fact.predicate not in _PAST_SLOTS


class Beliefs:
    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._slots = defaultdict[tuple[str, str], dict[str, Belief]](dict)
        for fact in facts:
            self._add(fact, fact.valid_from)

    def about(self, subjects: Iterable[str], moment: datetime) -> list[Belief]:
        """What held of them and their things before `moment`: a message cannot revise what came after it."""
        wanted = {subject.casefold() for subject in subjects}
        slots = (
            values
            for (subject, predicate), values in self._slots.items()
            if predicate != NOTE and (subject in wanted or _owner(subject) in wanted)
        )
        return [belief for values in slots for belief in values.values() if belief.since <= moment]

    def standing(self, moment: datetime) -> list[Belief]:
        return [belief for values in self._slots.values() for belief in values.values() if belief.since <= moment]

    def left_by(self, proposals: Proposals, moment: datetime) -> list[Belief]:
        """Those standing that the proposals neither end nor repeat."""
        stated = (claim for fact in proposals.facts for claim in (_claim(fact), *_taken(fact)))
        touched = {belief for claim in (*_ended(proposals), *stated) for belief in self.named(claim)}
        return [belief for belief in self.standing(moment) if belief not in touched]

    def ended_in(self, proposals: Proposals, moment: datetime) -> dict[Belief, tuple[Quote, ...]]:
        """Those standing that the proposals end, each with the words that do so."""
        claims = [(each.target, each.quotes) for each in proposals.retractions if isinstance(each.target, Claim)]
        claims += [(claim, fact.quotes) for fact in proposals.facts for claim in (*fact.replaces, *_taken(fact))]
        repeated = {belief for fact in proposals.facts for belief in self.named(_claim(fact))}
        named = ((belief, quotes) for claim, quotes in claims for belief in self.named(claim))
        return {belief: quotes for belief, quotes in named if belief.since <= moment and belief not in repeated}

    def ended_by(self, finding: Finding, moment: datetime) -> list[Belief]:
        """The facts that it names as over, and the one whose slot it takes."""
        own = finding.claim
        taken = [Claim(own.subject, own.predicate)] if own and finding.one else []
        named = (belief for claim in (*finding.ends, *taken) for belief in self.named(claim))
        return [belief for belief in named if belief.since <= moment and belief.claim != own]

    def learn(self, proposals: Proposals, moment: datetime) -> None:
        for claim in _ended(proposals):
            self._end(claim, moment)
        for fact in proposals.facts:
            for slot in _taken(fact):
                self._end(slot, moment)
            self._add(fact, fact.valid_from or moment)

    def named(self, claim: Claim) -> list[Belief]:
        values = self._slots.get((claim.subject.casefold(), claim.predicate), {})
        return [belief for belief in values.values() if claim.names(belief.claim)]

    def _end(self, claim: Claim, moment: datetime) -> None:
        for belief in self.named(claim):
            if belief.since <= moment:
                del self._slots[claim.subject.casefold(), claim.predicate][(belief.claim.object or "").casefold()]

    def _add(self, fact: Fact | ProposedFact, since: datetime) -> None:
        if fact.subject and fact.predicate and fact.object and is_revisable(fact):
            claim = Claim(fact.subject, fact.predicate, fact.object)
            self._slots[fact.subject.casefold(), fact.predicate][fact.object.casefold()] = belief_of(
                claim, fact.fact, fact.fact_type, since
            )


def _claim(fact: ProposedFact) -> Claim:
    return Claim(fact.subject or "", fact.predicate or "", fact.object)


def _taken(fact: ProposedFact) -> list[Claim]:
    """Its slot, if that holds one value."""
    return [Claim(fact.subject or "", fact.predicate or "")] if fact.cardinality is Cardinality.ONE else []


def _ended(proposals: Proposals) -> list[Claim]:
    retracted = [retraction.target for retraction in proposals.retractions if isinstance(retraction.target, Claim)]
    return [*retracted, *(claim for fact in proposals.facts for claim in fact.replaces)]


@lru_cache(maxsize=4096)
def _owner(subject: str) -> str:
    """Whose thing it is. A sister is not her brother's thing."""
    owner, _, noun = subject.partition("'s ")
    return (
        owner
        if RELATIONS.isdisjoint(words := {singular(word) for word in noun.split()}) and WORDS["pets"].isdisjoint(words)
        else ""
    )


def belief_of(claim: Claim, text: str, kind: FactType, since: datetime) -> Belief:
    def tokens(words: str) -> list[Token]:
        return tokenize(words, 0, len(words), since)

    sentence = tokens(text)
    topic = (stems(sentence) | stems(tokens(claim.predicate.replace("_", " ")))) - stems(
        tokens(claim.subject.partition("'s ")[0])
    )
    value, coded = stems(tokens(claim.object or "")), stems([token for token in sentence if token.kind is Kind.CODE])
    return Belief(claim, text, kind, since, tuple(sentence), topic, value, figures(sentence), coded)
