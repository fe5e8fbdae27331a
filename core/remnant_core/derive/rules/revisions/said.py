"""What a clause is about, and whether it tells of a change, for setting it beside a known fact."""

from itertools import pairwise

from msgspec import Struct

from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.figures import Figures, figures
from remnant_core.derive.rules.grammar.lexicon import DETERMINERS
from remnant_core.derive.rules.grammar.phrases import head
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.text.wordlists import load_words

CUES = load_words(__file__)
NO_TOPIC = CUES["changes"] | CUES["commonplace"]
_SHORT_SENTENCE = 20


class Said(Struct, frozen=True):
    clause: Clause
    figures: Figures
    nearby: Figures  # with those that trail it: "..., up from 5"
    topic: frozenset[str]  # what the clause is about, apart from its figures and its words of change
    context: frozenset[str]  # the same, of the sentence if that is short
    changes: bool


def said_by(clause: Clause) -> Said | None:
    """Nothing, unless it says how things are or have become."""
    verb = clause.verb
    resolved = (clause.imperative or verb.tense is Tense.FUTURE) and clause.changed and not verb.negated
    if not (clause.holds or clause.news or resolved) or clause.additional or verb.lemma in CUES["intending"]:
        return None
    if verb.passive and clause.subject.speaks and clause.holds and not clause.changed:  # "I'm stressed about ..."
        return None
    if "average" in lows(clause.subject_words):
        return None
    nearby = clause.sentence if len(clause.sentence) <= _SHORT_SENTENCE else clause.tokens
    words = lows(nearby)
    cues = (*words, *map(" ".join, pairwise(words)), *(token.lemma for token in nearby if token.lemma != token.low))
    totalled = verb.tense is Tense.PERFECT and "so far" in clause.words
    totalled |= clause.says("start", "enter") and head(clause.object) in ("grade", "year")
    changes = (
        clause.changed
        or (clause.holds and words[0] == "after")
        or totalled
        or not CUES["changes"].isdisjoint(cues)
        or _is_new(nearby)
    )
    # In the past tense a date tells when it changed, unless it is what it changed to.
    new = figures(clause.tokens, dates_after=("to", "until", "till", "for", "through") if clause.happened else None)
    return Said(clause, new, figures(nearby), _topic(clause.tokens) - new.keys(), _topic(nearby), changes)


def turned(clause: Clause) -> bool:
    return clause.news and (
        clause.verb.lemma in CUES["switching"] or (clause.says("go") and clause.has("back", "over"))
    )


def _is_new(tokens: Tokens) -> bool:
    """ "The new rate" marks a change; "for the new sofa" and "five new customers" do not."""
    words = ["", "", *lows(tokens)]
    return any(
        low == "new"
        and not words[at - 1][:1].isdigit()
        and not (words[at - 1] in DETERMINERS and words[at - 2] in ("for", "to", "of", "about"))
        for at, low in enumerate(words)
    )


def is_another(clause: Clause, belief: Belief) -> bool:
    """ "The docs server" is not "the dev server", nor "the launch party" the launch."""
    thing = [token for token in clause.subject_words if token.plain]
    if clause.subject.sort is not Sort.THING or len(thing) < 2:
        return False
    known = stems(thing) & belief.topic
    extra = stems(thing) - belief.topic - CUES["measures"] - NO_TOPIC
    return bool(
        known
        and extra
        and (
            not stems(thing[-1:]) & known
            or any(
                stems([b]) == stems(thing[-1:]) and a.plain and stems([a]) - stems(thing) - NO_TOPIC
                for a, b in pairwise(belief.tokens)
            )
        )
    )


def _topic(tokens: Tokens) -> frozenset[str]:
    return stems([token for token in tokens if token.kind is Kind.WORD and not figures([token])]) - NO_TOPIC
