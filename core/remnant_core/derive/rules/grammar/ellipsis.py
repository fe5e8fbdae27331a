"""Clauses with no subject of their own."""

from msgspec.structs import replace

from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import FINITE, WORDS, Form
from remnant_core.derive.rules.grammar.referents import NOBODY, Discourse, Referent
from remnant_core.derive.rules.grammar.segments import Core, skip_openers
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense, read_verb

_SELF_REPORTS = frozenset({"live", "hate", "own", "drive", "work", "eat", "drink", "smoke", "like", "play", "have"})


def without_subject(
    tokens: Tokens, start: int, link: str, previous: Clause | None, discourse: Discourse, before: Tokens
) -> tuple[Core | None, Referent, bool]:
    """A clause that shares the last one's subject, leaves out "I", or gives an order."""
    if start >= len(tokens):
        return None, NOBODY, False
    if link == "who":
        people = discourse.mentioned(before[-5:])
        verb = read_verb(tokens, start, FINITE)
        named = people and before[-1].text in (people[-1].label.split()[-1], *people[-1].noun)
        return (Core(start, start, verb), people[-1], False) if verb and named else (None, NOBODY, False)
    if link == "since" and (verb := read_verb(tokens, start, Form.GERUND)):
        return Core(start, start, replace(verb, tense=Tense.PERFECT, progressive=False)), discourse.writer, False
    if link == "," and lows(tokens[start + 1 : start + 2]) == ["me"] and (verb := read_verb(tokens, start, Form.BASE)):
        return Core(start, start, verb), discourse.writer, True
    shares = previous is not None and link in ("and", "but", ",", "then") and not previous.imperative
    if shares and previous and (verb := read_verb(tokens, start, FINITE | Form.GERUND)):
        form, last = tokens[verb.end - 1].form, previous.verb
        intended = any(_is_infinitive(previous.tokens, n) for n in range(len(previous.tokens)))
        if tokens[start].form & Form.BASE and (last.modal or last.tense is Tense.FUTURE or intended):
            return None, NOBODY, False  # "I want to quit and move to Oslo"
        if (
            last.negated
            and not verb.negated
            and link != "but"
            and not (last.shifted or form & Form.PAST or previous.ceased)
        ):
            return None, NOBODY, False
        if last.tense is Tense.USED_TO and link != "but" and tokens[start].form & Form.BASE:
            verb.tense = Tense.USED_TO
        if previous.subject.speaks and tokens[start].form == Form.THIRD and tokens[start].low not in ("am", "are"):
            return None, NOBODY, False
        following = tokens[verb.end] if verb.end < len(tokens) else None
        bare_noun = tokens[start].form == Form.BASE and verb.lemma not in WORDS["standing reports"]
        if (
            link == "and"
            and (bare_noun or verb.lemma == last.lemma)
            and verb.tense is Tense.PRESENT
            and verb.end == start + 1
            and start <= (tokens[0].low == "and")
            and following
            and ((following.plain and not following.capital) or (bare_noun and following.low in ("in", "of")))
        ):
            return None, NOBODY, False  # "love and support throughout"
        if (
            link == "and"
            and verb.lemma in ("engage", "marry")
            and not previous.says("be")
            and not last.passive
            and last.tense is not Tense.PAST
        ):
            return None, NOBODY, False  # "to keep her active and engaged"
        agrees = previous.subject.speaks or not (tokens[start].form == Form.BASE or verb.progressive)
        if agrees and not (link == "," and tokens[start].form == Form.BASE and "please" in lows(tokens)):
            return Core(start, start, verb), previous.subject, False
    if link == "and" and shares:
        return None, NOBODY, False
    if link in ("", "that", "when", "while", "which", "where", "as"):
        return None, NOBODY, False
    if link == "," and previous is None and before and _awaits_verb(before):
        return None, NOBODY, False
    if verb := read_verb(tokens, start, Form.PAST | Form.GERUND):
        if (
            verb.tense is Tense.PAST
            and tokens[start].low in ("based", "married", "retired", "engaged")
            and not tokens[-1].dates
        ):
            verb = replace(verb, tense=Tense.PRESENT, passive=True)
        if not verb.modal and verb.tense is not Tense.FUTURE and not _has_later_verb(tokens[verb.end :]):
            told = any(token.low.startswith(("yesterday", "last ")) for token in tokens)
            ordered = tokens[start].form & Form.BASE and tokens[start].lemma != "quit" and not told
            return Core(start, start, verb), discourse.writer, bool(ordered)
    elif tokens[start].low in ("been", "gone", "am") and (
        verb := read_verb(tokens, start, Form.PARTICIPLE | Form.THIRD)
    ):
        verb.tense = Tense.PRESENT if tokens[start].low == "am" else Tense.PERFECT
        return Core(start, start, verb), discourse.writer, False
    elif verb := read_verb(tokens, start, Form.BASE):
        told = verb.lemma in ("live", "hate", "own", "drive") or not {"anymore", "any more", "no longer"}.isdisjoint(
            lows(tokens)
        )
        return Core(start, start, verb), discourse.writer, not (told and verb.lemma in _SELF_REPORTS)
    return None, NOBODY, False


def _awaits_verb(fragment: Tokens) -> bool:
    """In "Ola, a friend from work, quit her job" it is not the writer who quit."""
    opening = fragment[min(skip_openers(fragment, 0), len(fragment) - 1)]
    return ("," in lows(fragment) and opening.capital) or opening.low in ("my", "our", "his", "her", "their")


def _is_infinitive(tokens: Tokens, at: int) -> bool:
    return tokens[at].low == "to" and at + 1 < len(tokens) and tokens[at + 1].plain and not tokens[at + 1].capital


def _has_later_verb(rest: Tokens) -> bool:
    """ "Living in Rome is a dream" has a subject after all."""
    return any(
        t.low in ("is", "was", "has", "would", "will", "can", "sounds", "seems", "makes", "helps", "means")
        for t in rest
    )
