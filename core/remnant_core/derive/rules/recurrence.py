"""Patterns across a cluster of related episodes: a topic that keeps coming up, an attempt that keeps failing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from remnant_core.derive.proposals import Proposals, ProposedFact
from remnant_core.derive.rules.derivation import writer_of
from remnant_core.derive.rules.grammar.lexicon import FUNCTION_WORDS, Form, singular, verb_of
from remnant_core.derive.rules.origin import ORIGIN
from remnant_core.episodes.model import Episode, Outcome, Role
from remnant_core.facts.model import Cardinality, FactType, Quote
from remnant_core.text.wordlists import load_words

_EMPTY = load_words(__file__)["empty"] | FUNCTION_WORDS
_WORD = re.compile(r"[^\W\d_][\w-]{2,40}(?![\w'’])")
_LEAST = 3
_SHARE = 0.6
_OPENING_CHARS = 2000
_MOST_QUOTES = 20

_Sightings = dict[str, dict[int, Quote]]


def patterns(cluster: Sequence[Episode]) -> Proposals:
    """The slot is the topic itself, so that the same pattern found again reinforces the first."""
    episodes = sorted((e for e in cluster if e.extract), key=lambda e: (e.occurred_at, e.position))
    facts = []
    for outcome, wording in ((Outcome.FAILURE, "failed"), (Outcome.SUCCESS, "succeeded")):
        alike = [episode for episode in episodes if episode.outcome is outcome]
        if found := _topic(alike, (Role.USER, Role.ASSISTANT, Role.TOOL)):
            topic, shown, quotes = found
            others = [
                e for e in episodes if e.outcome not in (outcome, Outcome.UNKNOWN) and topic in e.raw_content.lower()
            ]
            if len(others) * 3 <= len(quotes):
                text = f"Tasks involving {shown} have repeatedly {wording}."
                facts.append(_pattern(text, topic, "usual_outcome", outcome.value, quotes, Cardinality.ONE))
    by_writer = defaultdict[tuple[str, str], list[Episode]](list)
    for episode in episodes:
        for writer in {writer_of(episode, part) for part in episode.parts if part.role is Role.USER}:
            by_writer[writer.key, writer.label].append(episode)
    for (key, label), own in by_writer.items():
        if found := _topic(own, (Role.USER,)):
            topic, shown, quotes = found
            quoted = {quote.episode_id for quote in quotes}
            if len({_occasion(episode) for episode in own if episode.episode_id in quoted}) >= _LEAST:
                text = f"{'The user' if key == 'user' else label} often brings up {shown}."
                facts.append(_pattern(text, key, "recurring_topic", topic, quotes, Cardinality.MANY))
    return Proposals(tuple(facts))


def _occasion(episode: Episode) -> tuple[str | None, datetime]:
    """Three turns of one conversation are not a habit."""
    return episode.session_id, episode.occurred_at.replace(hour=0, minute=0, second=0, microsecond=0)


def _topic(episodes: list[Episode], roles: tuple[Role, ...]) -> tuple[str, str, tuple[Quote, ...]] | None:
    """The word, or pair of words, that most of the episodes share: its key, its spelling and where it stands."""
    if len(episodes) < _LEAST:
        return None
    seen: _Sightings = defaultdict(dict)
    for at, episode in enumerate(episodes):
        for part in episode.parts:
            if part.role in roles:
                _note(seen, at, episode, part.start, min(part.end, part.start + _OPENING_CHARS))
    needed = max(_LEAST, _SHARE * len(episodes))
    common = [topic for topic, places in seen.items() if len(places) >= needed]
    if not common:
        return None
    topic = min(common, key=lambda topic: (-len(seen[topic]), -topic.count(" "), -len(topic), topic))
    spellings = [episodes[at].raw_content[quote.start : quote.end] for at, quote in seen[topic].items()]
    return topic, max(spellings), tuple(seen[topic].values())[-_MOST_QUOTES:]


def _note(seen: _Sightings, at: int, episode: Episode, start: int, end: int) -> None:
    speakers = {part.speaker.lower() for part in episode.parts if part.speaker}
    last: re.Match[str] | None = None
    for word in _WORD.finditer(episode.raw_content, start, end):
        low = word.group().lower()
        lemma, form = verb_of(low)
        addressed = (
            word.group().istitle() and bool(speakers) and episode.raw_content[word.end() : word.end() + 1] in "!,.?"
        )
        if (
            _EMPTY & {low, lemma, singular(low)}
            or low in speakers
            or addressed
            or (form & Form.PAST and not form & Form.BASE)
        ):
            last = None
            continue
        seen[singular(low)].setdefault(at, Quote(episode.episode_id, *word.span()))
        if last is not None and last.end() + 1 == word.start():
            pair = f"{last.group().lower()} {singular(low)}"
            seen[pair].setdefault(at, Quote(episode.episode_id, last.start(), word.end()))
        last = word


def _pattern(
    text: str, subject: str, predicate: str, value: str, quotes: tuple[Quote, ...], cardinality: Cardinality
) -> ProposedFact:
    return ProposedFact(
        fact=text,
        origin=ORIGIN,
        quotes=quotes,
        subject=subject,
        predicate=predicate,
        object=value,
        cardinality=cardinality,
        fact_type=FactType.PATTERN,
        confidence=0.6,
        importance=0.4,
    )
