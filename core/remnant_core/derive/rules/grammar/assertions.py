"""Keeps the clauses that a sentence asserts, and drops what it asks, supposes, reports or hedges."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.ellipsis import without_subject
from remnant_core.derive.rules.grammar.lexicon import PREPOSITIONS, WORDS, Form
from remnant_core.derive.rules.grammar.phrases import attachments, complement, is_name, is_vague
from remnant_core.derive.rules.grammar.referents import NOBODY, Discourse, Sort
from remnant_core.derive.rules.grammar.segments import Core, Segment, asks, find_core, skip_openers, split
from remnant_core.derive.rules.grammar.tokens import Token, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense, Verb, read_verb

_UNASSERTED = frozenset({"or", "before", "until", "once", "whenever", "where", "which"})
_COORDINATING = frozenset({"and", ",", "then", "or", "so"})
_TIMES = frozenset({"when", "whenever", "while"})
# A phrase with no verb that the grammar knows is taken as stated, unless it holds one of these.
_UNSETTLED = WORDS["modals"] | {
    "not",
    "never",
    "i",
    "we",
    "you",
    "he",
    "she",
    "they",
    "was",
    "were",
    "had",
    "is",
    "are",
}
_COURTESIES = frozenset(
    {"need", "needs", "want", "helps", "matters", "asks", "wondering", "relevant", "makes", "forgot", "mind"}
)
_WONDERING = frozenset({"wondering", "wonder", "know", "sure", "see", "ask", "check", "curious", "asking"})


def holds_phrase(tokens: Tokens, entries: frozenset[str]) -> bool:
    words = lows(tokens)
    return not entries.isdisjoint(words) or bool(_phrases_of(entries).search(f" {' '.join(words)} "))


@cache
def _phrases_of(entries: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(f" {re.escape(entry)} " for entry in sorted(entries)))


def asserted_clauses(sentence: list[Token], discourse: Discourse, said_at: datetime) -> Iterator[Clause]:
    segments = split(sentence)
    asked = sentence[-1].low == "?"
    if asked and not any(asks(sentence, skip_openers(sentence, segment.offset)) for segment in segments):
        segments = segments[:-1] if any(s.link != "," for s in segments[1:]) else []  # "I live in Paris?"
    bygone = holds_phrase(sentence, WORDS["bygone"])
    careless = not any(token.capital for token in sentence[1:]) and sentence[0].text.islower()
    rethought = holds_phrase([*discourse.sentence_before[-8:], *sentence[:8]], WORDS["second thoughts"])
    revised = {"now"} if rethought else set()
    previous: Clause | None = None
    lead: list[Token] = []
    doubted = supposed = False
    for at, segment in enumerate(segments):
        tokens, link = segment.tokens, segment.link
        before = segments[at - 1].tokens if at else []
        after = segments[at + 1] if at + 1 < len(segments) else None
        start = skip_openers(tokens, 0)
        supposed = (supposed and link not in ("but", ";")) or (link in WORDS["conditions"] and not _wonders(before))
        if link in ("", "that") and before:
            led_in = (previous is None and _is_adverbial(before)) or (not link and _is_preamble(segments, at - 1))
            doubted = not (_vouches(before) or (not doubted and led_in))
        elif before and before[-1].low in WORDS["reporting"] and link in (",", ":"):
            supposed = True
        elif link not in _COORDINATING or (link == "," and start < len(tokens) and tokens[start].low in ("i", "we")):
            doubted = link in _UNASSERTED or link in WORDS["conditions"]
        questioning = asks([*tokens, sentence[-1]], start)
        ordering = not {"always", "never", "please"}.isdisjoint(lows(tokens[:start])) and read_verb(
            tokens, start, Form.BASE
        )
        core = None if questioning or ordering else find_core(tokens, start)
        subject = discourse.resolve(tokens[core.start : core.verb_start]) if core else NOBODY
        imperative = implied = False
        if core is None and not questioning:
            core, subject, imperative = without_subject(tokens, start, link, previous, discourse, before)
            implied = not imperative and (previous is None or previous.implied) and link != "who"
        if fragment := core is None:
            doubted |= questioning
            if (_is_adverbial(tokens) and after is not None) or not _UNSETTLED.isdisjoint(lows(tokens)):
                previous, lead = None, tokens if _is_adverbial(tokens) else []
                continue
            implied = False
        core = core or Core(start, start, Verb(end=start))
        whole = [*lead, *tokens]
        rest = complement(tokens[core.verb.end :])
        clause = Clause(
            subject=subject,
            subject_words=tokens[core.start : core.verb_start],
            verb=core.verb,
            verb_words=tokens[core.verb_start : core.verb.end],
            rest=rest,
            groups=attachments(rest),
            tokens=whole,
            sentence=sentence,
            following=[token for token in sentence if token.start >= tokens[-1].end],
            words=frozenset(token.low for token in whole if not token.capital) | revised,
            discourse=discourse,
            said_at=said_at,
            dated=any(token.dates for token in whole),
            imperative=imperative,
            implied=implied,
            background=bygone
            or _continues_story(previous, tokens)
            or link in ("when", "while")
            or _is_overtaken(after),
            conditional=link in _TIMES or bool(after and after.link in _TIMES) or _follows_time(segments, at),
            careless=careless,
        )
        previous, lead = None if fragment else clause, []
        on_condition = (
            after is not None
            and after.link in WORDS["conditions"]
            and not (_wonders(tokens) or imperative or _is_courtesy(after.tokens))
        )
        if not (doubted or supposed or on_condition or clause.words & WORDS["hedges"]):
            yield clause
        phrases = [clause.subject_words, *(words for _, words in clause.groups)]
        discourse.topics = [words for words in phrases if not is_vague(words) and not words[0].dates]
        if subject.sort is Sort.THING:
            discourse.thing = subject
        elif clause.object and clause.object[0].low in ("my", "our", "the") and subject.speaks:
            thing = discourse.resolve(clause.object)
            discourse.thing = thing if thing.sort is Sort.THING else None
        elif lows(clause.object)[:2] == ["a", "new"] and subject.speaks:
            thing = discourse.resolve(clause.object[1:])
            discourse.thing = thing if thing.sort is Sort.THING else None
        elif clause.says("hand") and is_name(heir := clause.after("to")):
            discourse.people = [discourse.resolve(heir)]
        elif subject.sort in (Sort.PERSON, Sort.NAME):
            discourse.people = [subject]
        elif subject.speaks and len(others := discourse.mentioned(tokens)) == 1 and not discourse.people:
            discourse.people = others


def _wonders(tokens: Tokens) -> bool:
    """After "I wonder", "if" asks a question and sets no condition."""
    return bool(tokens) and tokens[-1].low in _WONDERING


def _is_courtesy(tokens: Tokens) -> bool:
    """ "If that helps" and "in case you need it" set no condition on what they follow."""
    words = lows(tokens)
    asked_for = words[-3:-1] in (["needs", "it"], ["need", "it"])
    return asked_for or (words[0] in ("you", "anyone", "that", "it") and not _COURTESIES.isdisjoint(words[1:4]))


def _vouches(tokens: Tokens) -> bool:
    """Whether these words commit the writer to the clause that follows: "I forgot to mention", "I'm glad"."""
    words = lows(tokens)
    if words[-3:] in (["let", "you", "know"], ["to", "tell", "you"], ["i", "tell", "you"]) or words[-2:] == [
        "to",
        "say",
    ]:
        return True
    return words[-1] in WORDS["factive"] and not {"not", "never", "he", "she", "they"} & set(words[-3:])


def _is_adverbial(tokens: Tokens) -> bool:
    start = skip_openers(tokens, 0)
    return start == len(tokens) or tokens[start].low in PREPOSITIONS or tokens[start].low in WORDS["bygone"]


def _is_preamble(segments: list[Segment], at: int) -> bool:
    """ "Since we last spoke I've moved" needs no comma."""
    words = lows(segments[at].tokens)
    opens = at == 0 and segments[at].link in ("since", "after", "now that", "because")
    return opens and not (WORDS["reporting"] | {"think", "know", "heard", "hope"}).intersection(words)


def _follows_time(segments: list[Segment], at: int) -> bool:
    return (
        at > 0
        and segments[at].link in (",", "")
        and segments[at - 1].link in _TIMES
        and (at == 1 or segments[at].link == "")
    )


def _continues_story(previous: Clause | None, tokens: Tokens) -> bool:
    """ "I grew up in Ohio, then moved to Chicago" does not say that it ended there."""
    began = (
        previous is not None
        and previous.verb.tense is Tense.PAST
        and (previous.says("grow", "study") or "born" in previous.words)
    )
    return began and not any(token.dates or token.low in ("just", "recently", "now", "have") for token in tokens)


def _is_overtaken(following: Segment | None) -> bool:
    return following is not None and following.link == "before"
