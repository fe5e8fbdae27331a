"""Reads one message: each sentence's clauses go through the frames, and give findings with their place in the text."""

from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta
from itertools import pairwise

from msgspec import Struct

from remnant_core.derive.rules.beliefs import Beliefs
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.frames.amounts import amounts
from remnant_core.derive.rules.frames.attributes import attributes
from remnant_core.derive.rules.frames.belongings import belongings
from remnant_core.derive.rules.frames.circumstances import circumstances
from remnant_core.derive.rules.frames.events import events
from remnant_core.derive.rules.frames.habits import habits
from remnant_core.derive.rules.frames.home import home
from remnant_core.derive.rules.frames.identity import identity
from remnant_core.derive.rules.frames.instructions import instructions
from remnant_core.derive.rules.frames.mentions import taken_for_granted
from remnant_core.derive.rules.frames.particulars import particulars
from remnant_core.derive.rules.frames.people import people, presupposed
from remnant_core.derive.rules.frames.plans import plans
from remnant_core.derive.rules.frames.tastes import tastes
from remnant_core.derive.rules.frames.tools import tools
from remnant_core.derive.rules.frames.work import work
from remnant_core.derive.rules.grammar.answers import completed
from remnant_core.derive.rules.grammar.assertions import asserted_clauses, holds_phrase
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import DETERMINERS, WORDS
from remnant_core.derive.rules.grammar.phrases import leading_name
from remnant_core.derive.rules.grammar.referents import Discourse
from remnant_core.derive.rules.grammar.rephrasing import rephrased
from remnant_core.derive.rules.grammar.sentences import own_words, sentence_spans
from remnant_core.derive.rules.grammar.tokens import Token, Tokens, tokenize
from remnant_core.derive.rules.revisions.gate import admitted
from remnant_core.derive.rules.revisions.revise import aftermath, revise
from remnant_core.facts.model import FactType

# The first frame that finds anything has the clause, so the narrow ones come first.
_FRAMES: tuple[Callable[[Clause], Iterator[Finding]], ...] = (
    *(people, identity, instructions, work, home, attributes, tools, circumstances),
    *(tastes, plans, amounts, belongings, habits, events, particulars),
)
_UNREAL = WORDS["conditions"] | WORDS["bygone"]
_IN_EARNEST = frozenset({"no kidding", "not kidding", "not joking"})
_SLIP = frozenset({"i meant", "scratch that"})
_STILL_NEWS = timedelta(days=62)


class Reading(Struct, frozen=True):
    finding: Finding
    start: int
    end: int
    since: datetime | None = None


def sentences(text: str, said_at: datetime) -> Iterator[list[Token]]:
    own = own_words(text)
    for start, end in sentence_spans(own):
        if tokens := tokenize(own, start, end, said_at):
            yield rephrased(tokens)


def in_earnest(text: str, said_at: datetime) -> bool:
    """Whether nothing in it marks make-believe, a joke or a slip."""
    signs = (WORDS["pretence"], WORDS["jokes"], _SLIP)
    return not any(holds_phrase(tokens, phrases) for tokens in sentences(text, said_at) for phrases in signs)


def read(text: str, discourse: Discourse, said_at: datetime, known: Beliefs, question: Tokens = ()) -> list[Reading]:
    """`question` is what the message answers, if the one before it ended in a question."""
    readings: list[Reading] = []
    before_last = 0
    said = list(sentences(text, said_at))
    for at, tokens in enumerate(said):
        if holds_phrase(tokens, WORDS["pretence"]):
            break
        if holds_phrase(tokens, WORDS["jokes"]) and not holds_phrase(tokens, _IN_EARNEST):
            del readings[before_last:]
            continue
        if holds_phrase(tokens, _SLIP):  # what was meant instead may be unclear, but the slip is no fact
            del readings[before_last:]
        before_last = len(readings)
        discourse.surroundings = frozenset(low for near in said[max(0, at - 1) : at + 2] for low in _cues(near))
        discourse.sentence_before = said[at - 1] if at else ()
        span = tokens[0].start, max(token.end for token in tokens)
        if question and (statement := completed(question, tokens)):
            readings += _read_sentence(statement, discourse, said_at, known, span)
        question = ()
        if len(readings) == before_last:
            readings += _read_sentence(tokens, discourse, said_at, known, span)
    return readings


def _cues(sentence: Tokens) -> Iterator[str]:
    """Its words, but for a "moved" that has an object: moving a sofa is not moving house."""
    for token, following in pairwise((*sentence, sentence[-1])):
        if token.lemma not in ("move", "sell") or following.low not in DETERMINERS | {"it", "them"}:
            yield token.low


def _read_sentence(
    tokens: list[Token], discourse: Discourse, said_at: datetime, known: Beliefs, span: tuple[int, int]
) -> list[Reading]:
    mentioned, last_thing = discourse.mentioned(tokens), discourse.thing
    places = (
        leading_name(tokens[at + 1 : at + 5]) for at, token in enumerate(tokens) if token.low in ("in", "to", "from")
    )
    discourse.place = next(filter(None, places), discourse.place)
    readings = []
    if not holds_phrase(tokens, _UNREAL):
        granted = (*presupposed(mentioned), *taken_for_granted(tokens, discourse.writer))
        readings = [Reading(finding, *span) for finding in granted]
    clause = None
    for clause in asserted_clauses(tokens, discourse, said_at):
        frames = _FRAMES if clause.verb.lemma else (circumstances,)
        findings = next((found for frame in frames if (found := list(frame(clause)))), [])
        findings = admitted(clause, revise(clause, findings, known), known)
        readings += [Reading(finding, *span, _start(clause, finding, known, said_at)) for finding in findings]
    if clause and (kept := aftermath(clause, [reading.finding for reading in readings], known)):
        readings.append(Reading(kept, *span))
    if discourse.thing is last_thing:  # "it" reaches back one sentence
        discourse.thing = None
    discourse.people = mentioned or discourse.people
    return readings


def _start(clause: Clause, finding: Finding, known: Beliefs, said_at: datetime) -> datetime | None:
    """News of a recent change starts now if it would otherwise lose to what was merely said since that date.

    A start at midnight was itself given as a date, and then the dates decide.
    """
    since = _since(clause, finding)
    if since is None or said_at - since > _STILL_NEWS:
        return since
    rivals = [belief.since for belief in known.ended_by(finding, said_at)]
    return None if any(start > since and start.time() != time.min for start in rivals) else since


def _since(clause: Clause, finding: Finding) -> datetime | None:
    """An event dates from its day, in the writer's own offset. A state must not begin before what it replaces."""
    if finding.kind is FactType.EVENT and not finding.ends and clause.date and clause.date.since <= clause.said_at:
        return clause.date.since
    return clause.took_effect
