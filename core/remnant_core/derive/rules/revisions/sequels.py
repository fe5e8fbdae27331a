""" "I changed numbers. It's 555 0199 now": what changed is named in one clause, and its new value in the next."""

from remnant_core.derive.rules.beliefs import Belief, names_in, stems
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.figures import figures
from remnant_core.derive.rules.grammar.lexicon import WORDS
from remnant_core.derive.rules.grammar.phrases import is_name
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, lows
from remnant_core.derive.rules.revisions.said import CUES, NO_TOPIC
from remnant_core.facts.model import FactType

_LONGEST_PASSAGE = 32
_ASPECTS = frozenset({"date", "time", "location", "expiry", "end", "frequency", "last"})
_UNREAL = WORDS["modals"] - {"will"} | WORDS["conditions"] | WORDS["hedges"] | WORDS["bygone"] | CUES["exceptions"]


def continued(clause: Clause, beliefs: list[Belief]) -> Belief | None:
    """The one known fact that the passage names as changed, and that this clause has a value for."""
    passage = [*clause.discourse.sentence_before, *clause.sentence]
    passage = passage if len(passage) <= _LONGEST_PASSAGE else list(clause.sentence)
    words = {*lows(passage), *(token.lemma for token in passage if token.form)}
    if (
        len(passage) > _LONGEST_PASSAGE
        or not (clause.holds or clause.news or _is_amendment(clause))
        or clause.additional
        or clause.verb.lemma in CUES["intending"]
        or words & (_UNREAL | CUES["intending"] - {"say", "like", "see", "find"})
        or (
            not (_is_amendment(clause) and clause.says("make"))
            and not words & (CUES["changes"] - CUES["weak changes"] | {"up", "down"} | WORDS["now"] - {"now"})
        )
    ):
        return None
    matches = [b for b in beliefs if b.kind is not FactType.INSTRUCTION and _follows(clause, b, passage)]
    return matches[0] if len(matches) == 1 else None


def _follows(clause: Clause, belief: Belief, passage: Tokens) -> bool:
    topic = belief.worded - belief.value - NO_TOPIC - CUES["doing"] - _ASPECTS - belief.figures.keys() - belief.coded
    topic = topic or belief.worded & {"number"}
    if belief.claim.predicate == "phone":
        topic = stems(passage) & {"number", "phone", "mobile", "cell"}
    places = [at for at, token in enumerate(passage) if stems([token]) & topic]
    if not places or 2 * len(topic & stems(passage)) < len(topic):
        return False
    if not all(_stands_alone(passage, at, belief) for at in places):
        return False
    told = stems([token for token in clause.tokens if token.kind is Kind.WORD and not figures([token])])
    extra = told - belief.topic - topic - NO_TOPIC - CUES["measures"] - {clause.verb.lemma}
    leans = lows(clause.subject_words) in ([], ["it"], ["that"]) and clause.says("be", "")
    leans = leans or _is_amendment(clause)
    if belief.figures:
        new = figures(clause.tokens, dates_after=("to", "until", "for") if clause.happened else None)
        differs = any(new.get(shape, set()) - old for shape, old in belief.figures.items())
        acts = clause.subject.sort is not Sort.THING and bool(topic & stems(clause.object)) and not clause.says("pay")
        changed = clause.changed or clause.has("up", "down")
        return differs and ((leans and len(extra) <= 1) or (acts and changed and len(extra) <= 2))
    named = clause.object or clause.after("in", "at", "with")
    placed = clause.subject.speaks and clause.says("be") and belief.claim.predicate.endswith(" location")
    fresh = is_name(named) and not names_in(named) & belief.topic
    return (leans or placed) and clause.changed and fresh and bool(belief.names & belief.value)


def _is_amendment(clause: Clause) -> bool:
    """ "Use this one", "make that 1,000"."""
    made = clause.says("make") and lows(clause.rest)[:1] in (["that"], ["it"])
    return clause.imperative and not clause.verb.negated and (made or clause.says("use"))


def _stands_alone(passage: Tokens, at: int, belief: Belief) -> bool:
    """Not "the plumber's number", nor "the launch party"."""

    def narrows(token: Token) -> bool:
        return token.kind is Kind.WORD and not token.form and bool(stems([token]) - belief.topic - NO_TOPIC)

    before, after = passage[max(0, at - 2) : at], passage[at + 1 : at + 2]
    owned = not {"'s", "his", "her", "their", "your", "a", "another"}.isdisjoint(lows(before))
    compound = any(narrows(token) and token.low not in CUES["measures"] for token in (*before[-1:], *after))
    return not owned and not compound
