""" "I'm down to 79 kg", "we use Postwing for newsletters now": a new value, told in other words than the old."""

import re

from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.frames.vocabulary import CONTRASTS, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.phrases import is_clock
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.facts.model import FactType
from remnant_core.text.wordlists import load_words

_CUES = load_words(__file__)
_OWN_FRAMES = (
    "lives_in",
    "works_at",
    "also_works_at",
    "role",
    "name",
    "allergic_to",
    "likes",
    "dislikes",
    "has",
    "pet_",
)

_Figures = dict[str, set[str]]


def superseded(clause: Clause, findings: list[Finding], beliefs: list[Belief]) -> Belief | None:
    """The one known fact that the clause gives a new value to. With two candidates, neither."""
    verb = clause.verb
    stated = clause.holds or clause.news or (clause.imperative and clause.changed and not verb.negated)
    if not (stated or (verb.tense is Tense.FUTURE and not verb.negated and clause.changed)) or clause.additional:
        return None
    if verb.lemma in _CUES["intending"] or clause.passing:
        return None
    slots = {
        (f.claim.subject.casefold(), f.claim.predicate)
        for f in findings
        if f.claim and (f.one or f.claim.predicate.startswith("uses_"))
    }
    if any((belief.claim.subject.casefold(), belief.claim.predicate) in slots for belief in beliefs):
        return None
    if not (
        clause.changed
        or _signals_change(clause.sentence)
        or verb.tense is Tense.PERFECT
        and clause.words & _CUES["totals"]
    ):
        return None
    scored = [
        (max(_new_figure(clause, belief), _new_name(clause, belief), _new_choice(clause, belief)), belief)
        for belief in beliefs
    ]
    best = sorted((pair for pair in scored if pair[0]), key=lambda pair: -pair[0])[:2]
    return best[0][1] if len(best) == 1 or (best and best[0][0] > best[1][0]) else None


def _signals_change(tokens: Tokens) -> bool:
    words = lows(tokens)
    pairs = (f"{first} {second}" for first, second in zip(words, words[1:], strict=False))
    return not _CUES["changes"].isdisjoint(
        (*words, *pairs, *(token.lemma for token in tokens if token.low != token.lemma))
    )


def _new_figure(clause: Clause, belief: Belief) -> int:
    """How sure it is that the clause gives another figure of the same shape for the same thing; 0 for not."""
    old = figures(belief.tokens)
    if not old or belief.kind is FactType.INSTRUCTION and not clause.imperative:
        return 0
    new = figures(clause.tokens, dates_after=("to", "until", "till", "for", "by") if clause.happened else None)
    shapes = [shape for shape in old if new.get(shape, set()) - old[shape]]
    counts = {*old, *new} - {"date", "clock", "email", "phone", "code"}
    if not shapes and "number" in counts and counts & old.keys() and counts & new.keys():  # "a team of 5", "8 people"
        shapes = ["number"] if set().union(*new.values()) - set().union(*old.values()) else []
    if not shapes:
        return 0
    units = {shape for shape in (*old, *new)}
    topic = (
        belief.topic
        - _CUES["changes"]
        - _CUES["commonplace"]
        - units
        - stems([t for t in belief.tokens if t.kind is not Kind.WORD])
    )
    shared = topic & stems(clause.sentence)
    # "My work email" is not "my email", and "the car budget" is not "the kitchen budget".
    about = stems(
        clause.subject_words if not clause.subject.animate else clause.object if not figures(clause.object) else ()
    )
    if (
        about - topic - units - _CUES["commonplace"] - _CUES["changes"]
        and about & topic
        and len(about & topic) < 2
        and not _is_head(belief, about)
    ):
        return 0
    recalled = any(old[shape] & figures(clause.sentence).get(shape, set()) for shape in old)
    telling = any(shape not in _CUES["common shapes"] for shape in shapes)
    alone = telling and not (
        stems(clause.tokens)
        - topic
        - units
        - _CUES["changes"]
        - _CUES["commonplace"]
        - stems([t for t in clause.tokens if t.kind is Kind.CODE])
    )
    return (
        2 * len(shared) + 3 * recalled + alone
        if shared or alone or (recalled and clause.has("from", "not", "instead of"))
        else 0
    )


def _is_head(belief: Belief, about: frozenset[str]) -> bool:
    """ "The dentist appointment" may be told again as "the dentist visit", but not as "the vet appointment"."""
    words = [word for word in belief.claim.predicate.split() if word not in ("date", "time", "location")]
    return len(words) > 1 and singular(words[-1]) not in about


def _new_name(clause: Clause, belief: Belief) -> int:
    """The same thing is said, with "now" or "instead", of another name or object."""
    if (
        belief.claim.predicate.startswith(_OWN_FRAMES)
        or belief.kind in (FactType.GOAL, FactType.CONSTRAINT)
        or figures(belief.tokens)
    ):
        return 0
    said = stems(clause.tokens) - _CUES["changes"]
    marked = (
        clause.changed
        and not clause.verb.shifted
        or "instead" in lows(clause.sentence)
        or clause.news
        and clause.verb.lemma in _CUES["switching"]
    )
    old_names = stems([token for token in belief.tokens[1:] if token.capital]) & belief.topic
    old = old_names or belief.value
    if not marked or not old or old & said or (old_names and not any(token.capital for token in clause.tokens)):
        return 0
    frame = belief.topic - old - {"team", "use"}
    shared = frame & said
    verbs = {token.lemma for token in belief.tokens if token.form and token.lemma == clause.verb.lemma}
    if not said - frame - {clause.verb.lemma}:
        return 0
    if shared - verbs - _CUES["commonplace"] and frame - _CUES["commonplace"] - _CUES["doing"] <= said:
        return len(shared)
    return int(
        bool(verbs) and (clause.verb.lemma in _CUES["exclusive"] or "instead" in clause.words) and frame <= shared
    )


def _new_choice(clause: Clause, belief: Belief) -> int:
    """Another of the same kind: almond milk for oat milk, light mode for dark, Postgres for SQLite."""
    if belief.claim.predicate.startswith(("lives_in", "works_at", "allergic_to", "not_", "dislikes", "forbids")):
        return 0
    turned = clause.news and (
        clause.verb.lemma in _CUES["switching"] or (clause.says("go") and clause.has("back", "over"))
    )
    chosen = clause.after("to") if turned and not clause.object else ()
    if not chosen and not (clause.changed and not clause.verb.shifted and clause.holds):
        return 0
    if belief.claim.predicate.startswith("uses_"):
        kind = belief.claim.predicate[5:].replace("_", " ")
        return 2 * (
            clause.says("be", "")
            and not clause.subject.label
            and kind_of(clause.object) == kind
            and not stems(clause.object) & belief.value
        )
    if (
        chosen
        and len(chosen) > 1
        and singular(chosen[-1].low) in belief.topic - _CUES["commonplace"]
        and not stems(chosen) <= belief.topic
    ):
        return 2
    said = set(lows(clause.tokens))
    for word in set(lows(belief.tokens)) - said:
        rivals = {form for rival in CONTRASTS.get(word, ()) for form in (rival, f"{rival}s")} & said
        if rivals and (belief.topic - {singular(word)} - _CUES["commonplace"] - {"like", "prefer"}) & stems(
            clause.tokens
        ):
            return 2
    return 0


def figures(tokens: Tokens, dates_after: tuple[str, ...] | None = None) -> _Figures:
    """The figures of a phrase by their shape: money, a clock time, a date, or a number of some unit."""
    found: _Figures = {}
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else None
        before = tokens[at - 1].low if at else ""
        if token.dates and dates_after is not None and before not in dates_after:
            continue  # when it changed, not what it changed to
        if shape := _shape(token, before, following):
            found.setdefault(shape, set()).add(token.low.replace(",", ""))
    return found


def _shape(token: Token, before: str, following: Token | None) -> str:
    low = token.low
    if token.dates or re.fullmatch(r"(?:mon|tues|wednes|thurs|fri|satur|sun)days", low):
        return "date"
    if measure := re.fullmatch(r"(?:\d+|one|two|three|four|five|six)-(day|week|month|hour|minute)", low):
        return _UNITS.get(measure[1], measure[1])
    if token.kind is Kind.CODE:
        return "email" if "@" in low[1:] else "code"
    if low in ("once", "twice"):
        return "time"
    if token.kind is not Kind.NUMBER and not (low == "one" and following is not None and following.plain):
        return ""
    unit = singular(following.low) if following is not None and following.plain and following.kind is Kind.WORD else ""
    if low[0] in "$€£¥" or unit in ("euro", "dollar", "quid", "buck", "usd", "eur") or (low.endswith("k") and not unit):
        return "money"
    if is_clock(token) or (before == "at" and not unit and low.isdigit() and int(low) <= 12):
        return "clock"
    if sum(char.isdigit() for char in low) >= 7 and "," not in low:
        return "phone"
    unit = (suffix.group() if (suffix := re.search(r"(?<=\d)[a-z%]+$", low)) else "") or unit
    return _UNITS.get(unit, unit) or "number"


_UNITS = {
    "kilo": "kg",
    "lb": "pound",
    "min": "minute",
    "hour": "minute",
    "hr": "minute",
    "child": "kid",
    "percent": "%",
    "s": "second",
}
