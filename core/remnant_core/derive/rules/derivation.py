"""The facts that an episode states, and the ones that it ends."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from uuid import UUID

from remnant_core.derive.proposals import Claim, Proposals, ProposedFact, ProposedRetraction
from remnant_core.derive.rules.beliefs import Beliefs
from remnant_core.derive.rules.grammar.referents import Discourse, Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Tokens
from remnant_core.derive.rules.origin import ORIGIN
from remnant_core.derive.rules.reading import Reading, read, sentences
from remnant_core.episodes.model import Episode, Part, Role
from remnant_core.facts.model import Cardinality, Fact, Quote
from remnant_core.scopes import DEFAULT_ID

# One episode's proposals must fit in one batch, with room for others'.
MOST_FACTS = 100
MOST_RETRACTIONS = 100
_REFERS_BACK = re.compile(r".{0,40}?\b(?:s?he|him|his|her|it)\b", re.IGNORECASE)
_CONTEXT_CHARS = 400
_LONGEST_FACT = 500


def derive_in_turn(
    episodes: Sequence[Episode],
    earlier: Mapping[UUID, Sequence[Episode]],
    known: Iterable[Fact],
    amend: Callable[[Episode, Sequence[Episode], Proposals, Beliefs], Proposals] | None = None,
) -> Iterator[Proposals]:
    """`episodes` share one audience and come oldest first. Each is read beside `known` and the earlier facts."""
    beliefs = Beliefs(known)
    for episode in episodes:
        thread = earlier.get(episode.episode_id, ())
        proposals = derive(episode, thread, beliefs)
        if amend and episode.extract:
            proposals = amend(episode, thread, proposals, beliefs)
        beliefs.learn(proposals, episode.occurred_at)
        yield proposals


def derive(episode: Episode, earlier: Sequence[Episode] = (), known: Beliefs | None = None) -> Proposals:
    """Only what users say counts. `earlier` is the thread so far, oldest first, for pronouns and short answers."""
    if not episode.extract:
        return Proposals()
    turns = [(source, part, text) for source in (*earlier[-2:], episode) for part, text in source.passages()]
    found: list[tuple[Reading, Quote]] = []
    for at, (source, part, text) in enumerate(turns):
        if source is episode and part.role is Role.USER:
            discourse = _discourse(episode, part)
            question = _recall(discourse, turns[max(0, at - 2) : at], bool(_REFERS_BACK.match(text)))
            for reading in read(text, discourse, episode.occurred_at, known or Beliefs(), question):
                quote = Quote(episode.episode_id, part.start + reading.start, part.start + reading.end)
                found.append((reading, quote))
    return _proposals(found)


def writer_of(episode: Episode, part: Part) -> Referent:
    """Who "I" is. Where several users write to one scope, each is known by their id."""
    anonymous = episode.scope.personal or episode.user_id == DEFAULT_ID
    name = part.speaker or ("" if anonymous else episode.user_id)
    return Referent(Sort.SELF, name or "user", name or "the user")


def _discourse(episode: Episode, part: Part) -> Discourse:
    writer = writer_of(episode, part)
    key, label = (writer.key, writer.label) if episode.scope.personal else ("team", "the team")
    return Discourse(writer, Referent(Sort.GROUP, key, label))


def _recall(discourse: Discourse, turns: list[tuple[Episode, Part, str]], refers: bool) -> Tokens:
    """Tells `discourse` whom the writer last spoke of. Gives the question that they were just asked, if any."""
    question: Tokens = ()
    for source, part, text in turns:
        question = ()
        tail = text[-_CONTEXT_CHARS:]
        if part.role is Role.USER and writer_of(source, part) == discourse.writer:
            if refers and len(tail) == len(text):
                read(text, discourse, source.occurred_at, Beliefs())
        elif part.role in (Role.USER, Role.ASSISTANT):
            if part.role is Role.USER:  # another person's "she" may be anyone
                discourse.people, discourse.thing, discourse.among_people = [], None, True
            if (source, part, text) == turns[-1] and tail.rstrip().endswith("?") and tail.count("?") == 1:
                asked = re.split(r"[.!\n]\s", tail.rstrip())[-1]
                question = next(sentences(asked, source.occurred_at), [])
    return question


def _proposals(found: list[tuple[Reading, Quote]]) -> Proposals:
    """A message has one time, so where it speaks twice of one thing, its last word stands."""
    facts: dict[tuple[object, ...], ProposedFact] = {}
    retractions: dict[Claim, ProposedRetraction] = {}
    for reading, quote in found:
        finding, claim = reading.finding, reading.finding.claim
        for end in finding.ends:
            for since in {None, reading.since} if end.object else ():
                facts.pop(_key(end, one=False, since=since), None)
                if (held := facts.get(key := _key(end, one=True, since=since))) and held.object == end.object:
                    del facts[key]
        if claim is None:
            for end in finding.ends:
                retractions[end] = ProposedRetraction(target=end, origin=ORIGIN, quotes=(quote,), at=reading.since)
        elif claim.object and len(finding.text) <= _LONGEST_FACT:
            facts[_key(claim, finding.one, reading.since)] = ProposedFact(
                fact=finding.text,
                origin=ORIGIN,
                quotes=(quote,),
                subject=claim.subject,
                predicate=claim.predicate,
                object=claim.object,
                cardinality=Cardinality.ONE if finding.one else Cardinality.MANY,
                fact_type=finding.kind,
                valid_from=reading.since,
                importance=finding.importance,
                replaces=tuple(dict.fromkeys(finding.ends)),
            )
    kept = (
        sorted(facts.values(), key=lambda fact: -fact.importance)[:MOST_FACTS]
        if len(facts) > MOST_FACTS
        else facts.values()
    )
    # "I quit my job. I started at Norrby last week" must not end Norrby.
    filled = {
        Claim(f.subject or "", f.predicate or "") for f in kept if f.cardinality is Cardinality.ONE or f.valid_from
    }
    ending = [retraction for claim, retraction in retractions.items() if claim not in filled]
    return Proposals(tuple(kept), tuple(ending[:MOST_RETRACTIONS]))


def _key(claim: Claim, one: bool, since: object) -> tuple[object, ...]:
    slot = claim.subject.casefold(), claim.predicate
    return (*slot, None, since) if one else (*slot, (claim.object or "").casefold(), None)
