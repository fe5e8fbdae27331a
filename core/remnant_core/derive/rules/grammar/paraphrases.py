"""Roundabout ways of telling a change, each put as the plain statement that it amounts to."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from remnant_core.derive.rules.grammar.lexicon import ADVERBS, WORDS
from remnant_core.derive.rules.grammar.phrases import leading_name
from remnant_core.derive.rules.grammar.segments import find_core, skip_openers
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, implied, lows, word
from remnant_core.derive.rules.grammar.verbs import Tense

_BREAKS = (",", ";", ":", "-", "—", "–", "but", "so")
_SUCCEEDING = ("replace", "overtake", "supersede")
_COMPARED = {"longer", "shorter", "short", "long", "simpler", "plainer", "brief", "concise", "detailed", "fuller"}
_GROUPS = ("team", "family", "household", "company", "class", "band", "department")
_UNITS = {"celsius", "fahrenheit", "metric", "imperial"}
_ORDERING = ("answers", "replies", "responses", "explanations")


def _starts(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """Where each stretch between breaks begins and ends."""
    cuts = [-1, *(at for at, token in enumerate(tokens) if token.low in _BREAKS), len(tokens)]
    return ((before + 1, after) for before, after in pairwise(cuts) if after > before + 1)


def _missing_i_am(tokens: list[Token]) -> list[Token]:
    """ "Not in Ghent anymore", "back on days", "now at Norrby"."""
    for start, end in reversed(list(_starts(tokens))):
        words = lows(tokens[start:end])
        if (
            len(words) < 3
            or tokens[-1].low == "?"
            or any(t.low in ("i", "we", "is", "are", "it") for t in tokens[start:end])
        ):
            continue
        placed = words[1] in ("in", "at", "on", "with", "into", "to", "so")
        denied = words[0] == "no longer" or (words[0] == "not" and not WORDS["now"].isdisjoint(words))
        others = any(token.low in ("he", "she", "they", "is", "has") for token in tokens[:start])
        if not others and (
            (denied and (placed or words[1] in ("a", "an"))) or (words[0] in ("back", "now") and placed)
        ):
            rest = tokens[start:end]
            now = implied("now", tokens[start]) if words[0] == "back" else []
            tokens = [*tokens[:start], *implied("I am", tokens[start]), *now, *rest, *tokens[end:]]
    return tokens


def _successor(tokens: list[Token]) -> list[Token]:
    """ "Ramen has overtaken sushi as my favourite" and "make Ali my contact" say what it is now."""
    words = lows(tokens)
    for start, end in _starts(tokens):
        start = skip_openers(tokens, start)
        core = find_core(tokens[:end], start)
        if core and core.verb.lemma in _SUCCEEDING and "as" in words[core.verb.end : end]:
            verb, post = core.verb, words.index("as", core.verb.end)
            if (
                verb.tense in (Tense.PAST, Tense.PERFECT)
                and not (verb.negated or verb.modal or verb.passive)
                and words[start] not in ("i", "we")
            ):
                return [*tokens[: core.verb_start], *implied("is now", tokens[post]), *tokens[post + 1 :]]
    return tokens


def _rather(tokens: list[Token]) -> list[Token]:
    """ "I'd rather you called me Sam" is an order."""
    words = lows(tokens)
    for at in range(len(words) - 5):
        if words[at : at + 2] == ["i", "would"] and words[at + 2] in ("rather", "prefer") and words[at + 3] == "you":
            verb = tokens[at + 4]
            if verb.form and verb.lemma != "do":
                return [*tokens[:at], replace(word(verb.lemma, verb), start=tokens[at].start), *tokens[at + 5 :]]
    return tokens


def _verbless_order(tokens: list[Token]) -> list[Token]:
    """ "Shorter answers from now on", "English from here on, please"."""
    for start, end in _starts(tokens):
        said = [token for token in tokens[start:end] if token.low not in ADVERBS and token.kind is not Kind.MARK]
        words = lows(said)
        marked = not (WORDS["now"] - {"now"} | {"please"}).isdisjoint(lows(tokens))
        if (
            not marked
            or not said
            or tokens[-1].low == "?"
            or (said[0].form and words[0] not in _ORDERING and said[0].low != "detailed")
        ):
            continue
        if (
            1 < len(words) <= 4
            and not {"i", "we"} & set(lows(tokens[:start]))
            and words[-1] in _ORDERING
            and all(token.plain for token in said)
        ):
            lowered = [replace(t, text=t.low, capital=False) if t is said[0] else t for t in tokens[start:end]]
            return [*tokens[:start], *implied("give", said[0]), *lowered, *tokens[end:]]
        if (
            words[0] in WORDS["languages"] | _UNITS
            and words[1:] in ([], ["is", "fine"], ["is", "ok"], ["is", "better"])
            and not WORDS["now"].isdisjoint(lows(tokens))
        ):
            kept = [token for token in tokens[start:end] if token not in said[1:]]
            return [*tokens[:start], *implied("reply in", said[0]), *kept, *tokens[end:]]
    return tokens


def _that_makes(tokens: list[Token]) -> list[Token]:
    """ "That makes three cats" counts them anew."""
    words = lows(tokens)
    for at in range(len(words) - 3):
        counts = tokens[at + 2].kind is Kind.NUMBER and tokens[at + 3].plain
        if words[at] in ("that", "which") and words[at + 1] == "makes" and counts:
            return [*tokens[:at], *implied("; I now have", tokens[at]), *tokens[at + 2 :]]
        summed = tokens[at + 1].kind is Kind.NUMBER and tokens[at + 2].plain and words[at + 3] == "now"
        if words[at] == "so" and summed and words[0] in ("i", "we") and "another" in words:
            return [*tokens[:at], *implied("; I have", tokens[at]), *tokens[at + 1 :]]
    return tokens


def _which(tokens: list[Token]) -> list[Token]:
    """ "Bergen, which is home now" goes on "; Bergen is home now"."""
    words = lows(tokens)
    if "which" not in words[2:-2] or words[(at := words.index("which", 2)) - 1] != ",":
        return tokens
    name = next(
        (found for n in range(max(0, at - 5), at - 1) if len(found := leading_name(tokens[n : at - 1])) == at - 1 - n),
        (),
    )
    told = (
        words[at + 1 : at + 3] == ["is", "home"]
        or words[at + 1 : at + 3] in (["is", "my"], ["is", "our"])
        or words[at + 1] == "replaced"
    )
    if not name or not told:
        return tokens
    moved = [replace(token, start=tokens[at].start, end=tokens[at].end) for token in name]
    return [*tokens[: at - 1], *implied(";", tokens[at]), *moved, *tokens[at + 1 :]]


def _paired_adjectives(tokens: list[Token]) -> list[Token]:
    """The comma of "longer, more detailed replies" ends nothing."""
    words = lows(tokens)
    commas = {
        at
        for at in range(1, len(words) - 2)
        if words[at] == "," and words[at - 1] in _COMPARED and words[at + 1] in _COMPARED | {"more", "less"}
    }
    return [token for at, token in enumerate(tokens) if at not in commas]


def _there_are(tokens: list[Token]) -> list[Token]:
    """ "There are six people on my team" is "my team has six people"."""
    at, words = skip_openers(tokens, 0), lows(tokens)
    count = at + 2 + (words[at + 2 : at + 3] == ["now"])
    if words[at : at + 2] != ["there", "are"] or len(words) < count + 5 or tokens[count].kind is not Kind.NUMBER:
        return tokens
    for joint in range(count + 2, min(count + 4, len(words) - 2)):
        if words[joint] in ("on", "in") and words[joint + 1] in ("my", "our", "the") and words[joint + 2] in _GROUPS:
            whole = [replace(t, start=tokens[at].start, end=tokens[at].start) for t in tokens[joint + 1 : joint + 3]]
            counted = implied("people", tokens[joint]) if words[count + 1] == "of" else tokens[count + 1 : joint]
            has = [*tokens[at + 2 : count], *implied("has", tokens[count]), tokens[count]]
            return [*tokens[:at], *whole, *has, *counted, *tokens[joint + 3 :]]
    return tokens


def _dated_subject(tokens: list[Token]) -> list[Token]:
    """In "my goal this year is ..." the date parts the subject from its verb."""
    for at in range(2, len(tokens) - 2):
        if tokens[at].low in ("this year", "this month", "this quarter") and tokens[at + 1].low == "is":
            return [*tokens[: at - (tokens[at - 1].low == "for")], *tokens[at + 1 :]]
    return tokens


def _this_repo(tokens: list[Token]) -> list[Token]:
    """ "Use tabs in this project" is an order that lasts."""
    words = lows(tokens)
    scoped = any(a == "this" and b in ("project", "repo", "codebase") for a, b in pairwise(words))
    if scoped and words[0] == "use" and "?" not in words and "always" not in words:
        return [*implied("always", tokens[0]), *tokens]
    return tokens


def _no_more(tokens: list[Token]) -> list[Token]:
    """ "No more comments, please" is "stop using comments"."""
    at, words = skip_openers(tokens, 0), lows(tokens)
    if words[at : at + 2] == ["no", "more"] and "please" in words and "?" not in words:
        return [*tokens[:at], *implied("stop using", tokens[at]), *tokens[at + 2 :]]
    return tokens


PARAPHRASES = (
    _no_more,
    _paired_adjectives,
    _there_are,
    _dated_subject,
    _this_repo,
    _which,
    _missing_i_am,
    _successor,
    _rather,
    _verbless_order,
    _that_makes,
)
