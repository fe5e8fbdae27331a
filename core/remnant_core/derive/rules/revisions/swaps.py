""" "I'm down to 79 kg", "we use Postwing for newsletters now": a new value, told in other words than the old.

A long history holds many facts that share a word with any sentence. So the clause must say little else than what the
known fact is about, and must name most of that.
"""

import re
from itertools import pairwise

from msgspec import Struct

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.frames.vocabulary import CONTRASTS, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.figures import Figures, figures
from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.facts.model import FactType
from remnant_core.text.wordlists import load_words

_CUES = load_words(__file__)
_NO_TOPIC = _CUES["changes"] | _CUES["commonplace"]
_OWN_FRAMES = ("lives_in", "works_at", "also_works_at", "role", "name", "allergic_to", "dislikes", "not_", "forbids")
_SHORT_SENTENCE = 20


class _Said(Struct, frozen=True):
    clause: Clause
    figures: Figures
    nearby: Figures  # with those that trail it: "..., up from 5"
    topic: frozenset[str]  # what the clause is about, apart from its figures and its words of change
    context: frozenset[str]  # the same, of the sentence if that is short


def superseded(clause: Clause, findings: list[Finding], beliefs: list[Belief]) -> Belief | None:
    """The one known fact that the clause gives a new value to. With two as likely, neither."""
    if older := _other_version(findings, beliefs):
        return older
    nearby = clause.sentence if len(clause.sentence) <= _SHORT_SENTENCE else clause.tokens
    if not _tells_of_change(clause, nearby):
        return None
    slots = {
        (f.claim.subject, f.claim.predicate)
        for f in findings
        if f.claim and (f.one or f.claim.predicate.startswith("uses_"))
    }
    if any((belief.claim.subject, belief.claim.predicate) in slots for belief in beliefs):
        return None  # the slot settles it
    if shortened := [
        belief for belief in beliefs if any(belief.claim.predicate.endswith(f" {slot}") for _, slot in slots)
    ]:
        # "The username is now ..." takes up the one username known.
        return shortened[0] if len(shortened) == 1 else None
    # In the past tense a date tells when it changed, unless it is what it changed to.
    new = figures(clause.tokens, dates_after=("to", "until", "till", "for") if clause.happened else None)
    said = _Said(clause, new, figures(nearby), _topic(clause.tokens) - new.keys(), _topic(nearby))
    scores = [
        (max(_new_figure(said, belief), _new_name(said, belief), _new_choice(said, belief)), belief)
        for belief in beliefs
        if not belief.claim.predicate.startswith(_OWN_FRAMES)
    ]
    best = sorted((pair for pair in scores if pair[0]), key=lambda pair: -pair[0])[:2]
    return best[0][1] if len(best) == 1 or (best and best[0][0] > best[1][0]) else None


def _other_version(findings: list[Finding], beliefs: list[Belief]) -> Belief | None:
    """Whoever is on React 18 is no longer on React 17."""

    def product(claim: Claim | None) -> tuple[str, ...]:
        versioned = claim and claim.predicate.startswith("uses") and re.fullmatch(r"(.+) v?[\d.]+", claim.object or "")
        return (claim.subject, claim.predicate, versioned[1].lower()) if claim and versioned else ()

    products = {product(finding.claim) for finding in findings} - {()}
    return next((belief for belief in beliefs if product(belief.claim) in products), None) if products else None


def _tells_of_change(clause: Clause, nearby: Tokens) -> bool:
    verb = clause.verb
    resolved = (clause.imperative or verb.tense is Tense.FUTURE) and clause.changed and not verb.negated
    if not (clause.holds or clause.news or resolved) or clause.additional or verb.lemma in _CUES["intending"]:
        return False
    if verb.passive and clause.subject.speaks and clause.holds:  # "I'm stressed about ..."
        return False
    words = lows(nearby)
    cues = (*words, *map(" ".join, pairwise(words)), *(token.lemma for token in nearby if token.lemma != token.low))
    totalled = verb.tense is Tense.PERFECT and "so far" in clause.words
    return clause.changed or totalled or not _CUES["changes"].isdisjoint(cues)


def _topic(tokens: Tokens) -> frozenset[str]:
    return stems([token for token in tokens if token.kind is Kind.WORD]) - _NO_TOPIC


def _new_figure(said: _Said, belief: Belief) -> int:
    """How sure it is that the clause gives another figure of the same shape for the same thing; 0 for not."""
    old, new = belief.figures, said.figures
    if not old or not new or (belief.kind is FactType.INSTRUCTION and not said.clause.imperative):
        return 0
    shapes = [shape for shape in old if new.get(shape, set()) - old[shape]]
    counts = {*old, *new} - {"date", "clock", "email", "phone", "code"}
    loosely = "number" in counts and counts & old.keys() and counts & new.keys()  # "a team of 5", "8 people"
    if not shapes and not (loosely and set().union(*new.values()) - set().union(*old.values())):
        return 0
    topic = belief.topic - _NO_TOPIC - belief.coded
    shared = (topic & said.context) - (old.keys() & _CUES["common shapes"])
    agent = stems(said.clause.subject_words) if said.clause.object and said.clause.happened else frozenset()
    unexplained = said.topic - topic - agent - {said.clause.verb.lemma}
    if not unexplained and any(shape not in _CUES["common shapes"] for shape in shapes):
        return 1 + 2 * len(shared)  # nothing else is measured in kilograms or in engineers
    recalled = any(old[shape] & said.nearby.get(shape, set()) for shape in old.keys() - {"date"})
    if recalled and shared and "from" in said.clause.words:
        return 5
    if not unexplained and not shared and shapes == ["money"] and _is_near(old["money"], new["money"]):
        return 1  # "they bumped me up to 54,000"
    rest = topic - shared - old.keys() - _CUES["doing"]
    # "My work email" is not "my email", and "the car budget" is not "the kitchen budget".
    narrower = unexplained & stems(said.clause.subject_words if not said.clause.subject.animate else said.clause.object)
    if not shared or len(unexplained) > len(shared) or len(rest) > 2 * len(shared) or (narrower and len(shared) < 2):
        return 0
    return 2 * len(shared) + 3 * recalled


def _is_near(old: set[str], new: set[str]) -> bool:
    """Whether two large sums are close enough to be one thing before and after a change."""
    sums = [
        float(found.group()) * (1000 if text.endswith("k") else 1)
        for text in (*old, *new)
        if (found := re.search(r"\d+(?:\.\d+)?", text))
    ]
    return len(sums) == 2 and min(sums) >= 500 and max(sums) <= 1.3 * min(sums)


def _new_name(said: _Said, belief: Belief) -> int:
    """The same thing is said, with "now" or "instead", of another name or object."""
    clause = said.clause
    lasting = belief.kind in (FactType.GOAL, FactType.CONSTRAINT, FactType.RELATIONSHIP)
    lasting |= belief.kind is FactType.PREFERENCE and not clause.says("prefer")
    marked = (clause.changed and not clause.verb.shifted) or "instead" in clause.words or _turned(clause)
    if lasting or not marked or belief.claim.predicate == "has" or belief.figures.keys() - {"code"}:
        return 0
    names = stems([token for token in belief.tokens[1:] if token.capital]) & belief.topic
    old = names or belief.value
    if not old or old & said.topic or (names and not any(token.capital for token in clause.tokens)):
        return 0
    frame = belief.topic - old - _NO_TOPIC - {"team", "decide"}
    if not 0 < len(said.topic - frame - {clause.verb.lemma}) <= 3:
        return 0
    if (purpose := frame - _CUES["doing"] - {clause.verb.lemma}) and purpose <= said.topic:
        return len(purpose)
    exclusive = (
        clause.verb.lemma in _CUES["exclusive"]
        or "instead" in clause.words
        or bool(names and _same_preposition(clause, belief))
    )
    return int(exclusive and frame == {clause.verb.lemma})


def _new_choice(said: _Said, belief: Belief) -> int:
    """Another of the same kind: almond milk for oat milk, light mode for dark, Postgres for SQLite."""
    clause = said.clause
    chosen = clause.after("to") if _turned(clause) and not clause.object else ()
    if not chosen and not (clause.changed and not clause.verb.shifted and clause.holds):
        return 0
    if belief.claim.predicate.startswith("uses_"):
        tool = (
            clause.object
            if clause.says("be", "") and not clause.subject.label
            else clause.after("by", "through", "via")
        )
        return 2 * (
            f"uses_{kind_of(tool)}".replace(" ", "_") == belief.claim.predicate and not stems(tool) & belief.value
        )
    topic = belief.topic - _NO_TOPIC
    if len(chosen) > 1 and singular(chosen[-1].low) in topic and not stems(chosen) <= topic and len(topic) <= 4:
        return 2
    for word in set(lows(belief.tokens)) & CONTRASTS.keys() - clause.words:
        rivals = {form for rival in CONTRASTS[word] for form in (rival, f"{rival}s")}
        if rivals & clause.words and (topic - {singular(word), "like", "prefer"}) & said.topic:
            return 2
    return 0


def _same_preposition(clause: Clause, belief: Belief) -> bool:
    """ "Swims at" and "swim at", as opposed to a verb that can have any number of objects."""
    return clause.particle in ("at", "for") and belief.claim.predicate.endswith(f"_{clause.particle}")


def _turned(clause: Clause) -> bool:
    return clause.news and (
        clause.verb.lemma in _CUES["switching"] or (clause.says("go") and clause.has("back", "over"))
    )
