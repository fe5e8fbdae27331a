"""Reads a verb with its auxiliaries: tense, aspect, voice and negation."""

from enum import Enum, auto

from msgspec import Struct

from remnant_core.derive.rules.grammar.lexicon import ADVERBS, MODALS, NEGATIONS, Form
from remnant_core.derive.rules.grammar.tokens import Token, Tokens


class Tense(Enum):
    PRESENT = auto()
    PERFECT = auto()
    PAST = auto()
    USED_TO = auto()
    FUTURE = auto()


class Verb(Struct, kw_only=True):
    lemma: str = ""
    tense: Tense = Tense.PRESENT
    modal: str = ""
    negated: bool = False
    progressive: bool = False
    passive: bool = False
    shifted: bool = False  # "started doing" and "stopped doing" are read as the present, with this set
    end: int = 0


_EXPECTED = {"be": Form.GERUND | Form.PARTICIPLE, "have": Form.PARTICIPLE, "do": Form.BASE, "get": Form.PARTICIPLE}
_STARTING = {"start", "start to", "begin", "begin to", "take up", "switch to", "go back to", "move to", "get into"}
_STOPPING = {"stop", "quit", "give up", "give up on", "have to stop", "have to quit", "have to give up", "finish with"}
_TRANSPARENT = {"end up", "manage to", "get to", "keep", "continue to", "tend to", "have to", "go ahead and", "come to"}


def read_verb(tokens: Tokens, at: int, expected: Form) -> Verb | None:
    """The verb group at `at`, if its first verb has one of the `expected` forms."""
    verb, first = Verb(), True
    while (at := _skip_adverbs(tokens, at, verb)) < len(tokens):
        token = tokens[at]
        at += 1
        if first and token.low in MODALS and not token.capital:
            verb.tense, verb.modal = (Tense.FUTURE, "") if token.low == "will" else (Tense.PRESENT, token.low)
            expected, first = Form.BASE, False
            continue
        form = token.form & expected
        if not form:
            return None
        if first and form & Form.PAST and (token.lemma != "read" or not form & Form.BASE):
            verb.tense = Tense.PAST
        verb.progressive |= form == Form.GERUND
        first = False
        following = _skip_adverbs(tokens, at, Verb())
        expected = _EXPECTED.get(token.lemma, Form(0))
        if following < len(tokens) and _is_auxiliary(token, tokens[following], expected):
            if token.lemma == "have" and verb.tense is Tense.PRESENT:
                verb.tense = Tense.PERFECT
            verb.passive = token.lemma in ("be", "get") and not tokens[following].form & Form.GERUND
            continue
        verb.lemma, verb.end = token.lemma, at
        if token.lemma == "be":
            verb.end = _skip_adverbs(tokens, at, verb)
        elif token.low == "got" and verb.tense is Tense.PERFECT:
            verb.lemma, verb.tense = "have", Tense.PRESENT
        return _chain(tokens, verb)
    return None


def _is_auxiliary(token: Token, following: Token, expected: Form) -> bool:
    if token.lemma == "do" and token.low not in ("do", "does", "did"):
        return False
    noun_too = following.form & Form.BASE and not following.form & Form.PARTICIPLE
    return bool(following.form & expected) and not (token.lemma == "get" and noun_too)


def _skip_adverbs(tokens: Tokens, at: int, verb: Verb) -> int:
    while at < len(tokens) and not tokens[at].capital:
        low = tokens[at].low
        if low == "rather" and verb.modal == "would":
            verb.modal = "would rather"
        elif low in NEGATIONS:
            verb.negated = True
        elif (
            low not in ADVERBS
            and low != "once"
            and not (low == "so" and tokens[at - 1].lemma == "be")
            and not (low in ("since", "so") and at + 1 < len(tokens) and tokens[at + 1].form & Form.PAST)
        ):
            break
        at += 1
    return at


def _chain(tokens: Tokens, verb: Verb) -> Verb:
    """Folds "used to live", "going to move", "started playing" and "stopped eating" into the second verb."""
    phrase = verb.lemma
    for at in range(verb.end, min(verb.end + 4, len(tokens))):
        token = tokens[at]
        if token.low in ("really", "actually", "properly"):
            continue
        wanted = Form.BASE if phrase.endswith(" to") else Form.GERUND
        if token.form & (wanted | Form.GERUND) and _folds(
            phrase, token, verb, at + 1 < len(tokens) and tokens[at + 1].plain
        ):
            verb.lemma, verb.end = token.lemma, at + 1
            return _chain(tokens, verb)
        phrase += f" {token.low}"
    return verb


def _folds(phrase: str, second: Token, verb: Verb, has_object: bool) -> bool:
    done = verb.tense in (Tense.PAST, Tense.PERFECT) and not (verb.negated or verb.modal or verb.passive)
    if phrase == "use to" and verb.tense is Tense.PAST and second.form & Form.BASE:
        verb.tense = Tense.USED_TO
    elif phrase == "go to" and verb.progressive and verb.tense is Tense.PRESENT and second.form & Form.BASE:
        if second.lemma in ("work", "train", "dance") and not has_object:
            return False
        verb.tense, verb.progressive = Tense.FUTURE, False
    elif phrase == "take up" and not has_object:
        return False  # "rowing" is the thing taken up
    elif phrase == "finish":
        return done and second.lemma in ("move", "relocate", "migrate", "port", "switch", "convert", "upgrade", "pay")
    elif done and phrase in _STARTING | _STOPPING:
        verb.tense, verb.shifted, verb.negated = Tense.PRESENT, True, phrase in _STOPPING
    elif (phrase == "have to" and verb.negated) or (
        phrase == "have to" and second.lemma == "be" and verb.tense is Tense.PRESENT and not has_object
    ):
        return False
    elif phrase == "have to" and done:  # "had to withdraw" says that it was done
        verb.tense = Tense.PAST
    elif phrase == "come to":
        if not (done and second.lemma in ("prefer", "like", "love", "enjoy", "hate", "dislike")):
            return False
        verb.tense, verb.shifted = Tense.PRESENT, True
    elif phrase == "try to" and verb.progressive:
        return second.lemma == "learn"
    else:
        return phrase in _TRANSPARENT and (done or phrase != "have to" or second.lemma == "be")
    return True
