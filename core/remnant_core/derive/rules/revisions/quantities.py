""" "I'm down to 79 kg": another figure for the same thing. Each measure says how sure that is, with 0 for not."""

import re

from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.figures import figures
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind
from remnant_core.derive.rules.revisions.said import CUES, NO_TOPIC, Said
from remnant_core.facts.model import FactType


def new_figure(said: Said, belief: Belief) -> int:
    old, new, clause = belief.figures, said.figures, said.clause
    if not old or not new or (belief.kind is FactType.INSTRUCTION and not clause.imperative) or _is_a_part(clause):
        return 0
    shapes = [shape for shape in old if new.get(shape, set()) - old[shape]]
    counts = {*old, *new} - {"date", "clock", "email", "phone", "code"}
    loosely = "number" in counts and counts & old.keys() and counts & new.keys()  # "a team of 5", "8 people"
    if not shapes and not (loosely and set().union(*new.values()) - set().union(*old.values())):
        return 0
    topic = belief.topic - NO_TOPIC - belief.coded
    shared = (topic & said.context) - (old.keys() & CUES["common shapes"])
    subject = stems(clause.subject_words)
    by_another = clause.subject.sort is Sort.GROUP or (clause.object and clause.happened)
    unexplained = said.topic - topic - (subject if by_another else frozenset()) - {clause.verb.lemma}
    if clause.subject.sort is Sort.THING and subject - NO_TOPIC and not subject & belief.topic and not by_another:
        return 0  # "staging is down to 1 replica" is not about production
    levelled = (
        not clause.happened
        or clause.verb.lemma in CUES["counting"] | CUES["changes"] | KNOWN["changing verbs"]
        or clause.verb.lemma in topic
    )
    if not levelled and len(shared) < 2:
        return 0
    if not unexplained and any(shape not in CUES["common shapes"] for shape in shapes):
        return 1 + 2 * len(shared)  # nothing else is measured in kilograms or in engineers
    recalled = any(old[shape] & said.nearby.get(shape, set()) for shape in old.keys() - {"date"})
    if recalled and shared and "from" in clause.words:
        return 5
    if not unexplained and not shared and shapes == ["money"] and _is_near(old["money"], new["money"]):
        return 1  # "they bumped me up to 54,000"
    rest = topic - shared - old.keys() - CUES["doing"]
    # "My work email" is not "my email", and "the car budget" is not "the kitchen budget".
    narrower = (unexplained - CUES["measures"]) & (stems(clause.object) if clause.subject.animate else subject)
    if not shared or len(unexplained) > len(shared) or len(rest) > 2 * len(shared) or (narrower and len(shared) < 2):
        return 0
    return 2 * len(shared) + 3 * recalled


def new_frequency(said: Said, belief: Belief) -> int:
    """ "We've gone to weekly releases"."""
    if not belief.claim.predicate.startswith("frequency of"):
        return 0
    often = said.clause.words & {"daily", "weekly", "fortnightly", "monthly", "quarterly"} - belief.topic
    activity = belief.worded - belief.value - NO_TOPIC - {"team"}
    return 2 * bool(often and activity and activity == said.topic - often)


def restated_figure(said: Said, belief: Belief) -> int:
    """With no word of change, only the very same statement gives a new figure. A second date may be a second event."""
    old, new, clause = belief.figures, said.figures, said.clause
    if not any(
        new.get(shape, set()) - old[shape] for shape in old.keys() - {"date", "clock", "code", "email", "phone"}
    ):
        return 0
    topic = belief.worded - NO_TOPIC - CUES["doing"] - old.keys()
    topic = topic or belief.worded - NO_TOPIC - old.keys()
    agreed = clause.news and clause.says("agree", "settle", "set")
    same = topic in (said.topic, said.topic - CUES["doing"] - {"agree", "settle"})
    return 2 * bool(
        topic and same and (agreed or (clause.holds and clause.verb.lemma in {t.lemma for t in belief.tokens}))
    )


def _is_a_part(clause: Clause) -> bool:
    """ "Three of the staff are away" and "we spent $900 of the budget" leave the whole as it is."""
    if any(token.kind is Kind.NUMBER for token in clause.subject_words[:1]):
        return True
    if figures(clause.subject_words) and not figures(clause.rest) and not clause.object:
        return True  # "Node 22 is out" gives no new value
    threes = zip(clause.rest, clause.rest[1:], clause.rest[2:], strict=False)
    spent = any(a.kind is Kind.NUMBER and b.low == "of" and c.low in ("the", "my", "our") for a, b, c in threes)
    return spent and not clause.has("on", "to") and not clause.says("reach", "hit")


def _is_near(old: set[str], new: set[str]) -> bool:
    """Whether two large sums are close enough to be one thing before and after a change."""
    sums = [
        float(found.group()) * (1000 if text.endswith("k") else 1)
        for text in (*old, *new)
        if (found := re.search(r"\d+(?:\.\d+)?", text))
    ]
    return len(sums) == 2 and min(sums) >= 500 and max(sums) <= 1.3 * min(sums)
