"""Likes, dislikes and preferences."""

from collections.abc import Collection, Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.vocabulary import CONTRASTS, KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import Form, singular
from remnant_core.derive.rules.grammar.phrases import canonical, conjuncts, head, is_name, is_vacuous, is_vague
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence, standalone
from remnant_core.facts.model import FactType

_LIKING = ("like", "love", "enjoy", "adore", "prefer")
_HATING = ("hate", "dislike", "detest", "loathe", "despise")
# A verb and the words after it, up to the thing in question.
_FOND = KNOWN["fond"]
_AVERSE = KNOWN["averse"]
_WON_OVER = KNOWN["won over"]
_PUT_OFF = KNOWN["put off"]
_FAVOURITES = {"favourite", "favourites", "favorite", "favorites"}
_LIGHT_VERBS = ("playing", "eating", "drinking", "going", "doing", "watching", "listening", "to", "using")


def tastes(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if (
        clause.says("grow")
        and lows(clause.rest)[:2] == ["on", "me"]
        and (clause.happened or clause.holds)
        and not _is_reaction(clause.subject_words)
    ):
        writer, value = clause.discourse.writer, _value(clause.subject_words)
        text = sentence(writer.label, "has come to like", phrase(clause.subject_words))
        yield stated(writer, "likes", value, text, FactType.PREFERENCE, ends=[Claim(writer.key, "dislikes", value)])
    if clause.says("be", "become") and (clause.holds or clause.news) and clause.words & _FAVOURITES:
        among = lows(clause.object)[:3] == ["one", "of", "my"]
        if among and not is_vague(clause.subject_words):
            writer, value = clause.discourse.writer, _value(clause.subject_words)
            text = sentence(writer.label, "likes", phrase(clause.subject_words))
            yield stated(writer, "likes", value, text, FactType.PREFERENCE, ends=[Claim(writer.key, "dislikes", value)])
    if not who.animate or clause.imperative or (clause.implied and not clause.changed):
        return
    verb, rest = clause.verb, standalone(clause)
    if len(rest) < len(clause.rest) and not any(token.plain for token in rest[1:]) and rest and rest[0].form:
        return  # "I love making this cake" is not a love of making
    if len(rest) < len(clause.rest) and len(rest) == 1 and rest[0].low.endswith("ing"):
        return
    if verb.progressive and clause.says("enjoy", "love") and len(rest) > 4:
        return  # a pleasure of the moment
    cannot_bear = clause.says("stand", "bear", "stomach", "abide") and verb.modal == "can" and verb.negated
    if clause.says(*_HATING) or cannot_bear:
        yield from _taste(clause, rest, clause.holds or cannot_bear, clause.over, liked=False)
    elif verb.modal == "would rather" and clause.changed and not verb.negated and clause.has("than"):
        yield from _taste(clause, rest, True, False, liked=True)
    elif clause.says(*_LIKING) and not verb.passive:
        wished = clause.says("prefer") and verb.modal == "would" and not verb.negated
        if clause.denied and not clause.ceased:
            yield from _taste(clause, rest, True, False, liked=False)
        else:
            yield from _taste(clause, rest, clause.holds or wished, clause.over, liked=True)
    elif (thing := _after(clause, rest, _FOND)) is not None:
        if clause.denied and not clause.ceased:
            yield from _taste(clause, thing, True, False, liked=False)
        else:
            yield from _taste(clause, thing, clause.holds, clause.over, liked=True)
    elif (thing := _after(clause, rest, _AVERSE)) is not None:
        yield from _taste(clause, thing, clause.holds or clause.news, clause.over, liked=False)
    elif (thing := _after(clause, rest, _WON_OVER)) is not None and not (
        clause.says("get") and (is_name(thing) or thing[0].low in ("a", "an", "the"))
    ):
        yield from _taste(clause, thing, clause.news, False, liked=True)
    elif lows(clause.after("with"))[:1] == ["my"]:
        return  # "I'm done with my coffee"
    elif (thing := _after(clause, rest, _PUT_OFF)) is not None and (clause.news or (clause.holds and verb.passive)):
        yield from _taste(clause, thing, False, True, liked=True)


def _after(clause: Clause, rest: Tokens, idioms: Collection[str]) -> Tokens | None:
    words = [clause.verb.lemma, *lows(rest)]
    sizes = range(min(len(words) - 1, 7), 0, -1)
    return next((rest[size - 1 :] for size in sizes if " ".join(words[:size]) in idioms), None)


def _taste(clause: Clause, thing: Tokens, affirmed: bool, over: bool, liked: bool) -> Iterator[Finding]:
    who = clause.subject
    cut = next(
        (
            at
            for at, token in enumerate(thing)
            if at
            and token.low in ("over", "instead of", "rather than", "not", "than", "to")
            and (
                token.low != "to" or (clause.says("prefer") and thing[0].low != "to" and (at == 1 or not thing[0].form))
            )
        ),
        len(thing),
    )
    thing, rival = thing[:cut], thing[cut + 1 :]
    if lows(thing)[-1:] in (["more"], ["better"], ["best"]):
        thing = thing[:-1]
    simple = all(token.plain or token.low in (",", "and", "or") for token in thing)
    items = conjuncts(thing) if simple else [thing]
    own, opposite = ("likes", "dislikes") if liked else ("dislikes", "likes")
    for item in items:
        if _is_reaction(item):
            continue
        value = _value(item, restricted=not liked)  # disliking sailing in the rain is not disliking sailing
        if over:
            yield ended(who, [own], value)
        elif affirmed:
            ends = [Claim(who.key, opposite, value)]
            if liked and (clause.says("prefer", "come") or (rival and clause.changed)):
                ends += _passed_over(who, value, rival)
            whole = standalone(clause)
            told = None if len(items) == 1 else [*whole[: whole.index(thing[0])], *item]
            yield stated(who, own, value, retell(clause, told), FactType.PREFERENCE, ends=ends)


def _is_reaction(thing: Tokens) -> bool:
    """ "I love that!" and "I like the colours" answer the moment, and are no lasting taste."""
    if (
        is_vacuous(thing)
        or thing[-1].low in KNOWN["judgements"]
        or is_vague([token for token in thing if token.low not in ("my", "our")])
        or lows(thing) in (["to"], ["being"])
    ):
        return True
    return (
        thing[0].low == "the"
        and not is_name(thing)
        and head(thing)
        not in ("outdoors", "beach", "sea", "ocean", "mountains", "gym", "cold", "heat", "seat", "theatre", "theater")
    ) or not (thing[-1].plain or thing[-1].dates or len(thing) > 1)


def _value(thing: Tokens, restricted: bool = False) -> str:
    """ "To sail", "sailing" and "going sailing" are one taste."""
    if thing[0].low == "to" and len(thing) > 1 and thing[1].form & Form.BASE:
        words = [thing[1].lemma, *lows(thing[2:])]
    else:
        while len(thing) > 1 and thing[0].low in _LIGHT_VERBS:
            thing = thing[1:]
        words = [thing[0].lemma, *lows(thing[1:])] if thing[0].form & Form.GERUND else canonical(thing).split()
    cut = next(
        (
            at
            for at, word in enumerate(words)
            if at and word in ("on", "in", "at", "with", "for", "because of", "since")
        ),
        len(words),
    )
    words = words if restricted else words[:cut]
    return " ".join([*words[:-1], words[-1] if words[-1][0].isupper() and len(thing) > 1 else singular(words[-1])])


def _passed_over(who: Referent, value: str, rival: Tokens) -> list[Claim]:
    if rival and not is_vague(rival):
        return [Claim(who.key, "likes", _value(rival))]
    words = value.lower().split()
    for at, word in enumerate(words):
        if choices := CONTRASTS.get(word) or CONTRASTS.get(f"{word}s"):
            others = (singular(other) if at == len(words) - 1 else other for other in choices)
            return [
                Claim(who.key, "likes", " ".join([*words[:at], other, *words[at + 1 :]]))
                for other in others
                if other != word
            ]
    return []
