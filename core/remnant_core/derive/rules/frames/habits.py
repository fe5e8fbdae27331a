"""What someone does as a rule, and how often."""

import re
from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.identity import diets_ended_by
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import Form, third_person
from remnant_core.derive.rules.grammar.phrases import (
    canonical,
    conjuncts,
    has_figure,
    head,
    is_name,
    is_vacuous,
    is_vague,
)
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import retell, standalone
from remnant_core.facts.model import FactType

_FREQUENCY = re.compile(
    r"\b(?:(?:once|twice|\w+ (?:times|days|nights|mornings|hours?|minutes))"
    r" (?:a|per|each|every) (?:day|night|week|month|year)"
    r"|every (?:other |\w+ (?=days|weeks|months))?(?:\w*day|morning|evening|night|week|weekend|month)s?|daily|weekly"
    r"|on (?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)days(?: and \w+days)?|weekends))\b"
)
_ABSTAINED = ("eat", "drink", "smoke", "drive", "speak")
_SAME_VERBS = {"practise": "practice", "own": "have", "study": "learn"}
_NEEDS_NOTHING = KNOWN["needs nothing"]
_ONGOING = KNOWN["ongoing verbs"]


def habits(clause: Clause) -> Iterator[Finding]:
    who, verb = clause.subject, clause.verb
    frequency = _FREQUENCY.search(" ".join(lows(clause.tokens)))
    if (
        clause.says("take", "pick")
        and clause.news
        and clause.particle == "up"
        and (clause.says("take") or "instead" in clause.words)
        and not is_vague(hobby := clause.after("up"))
    ):
        yield stated(who, "does", canonical(hobby), retell(clause))
    if (
        not who.animate
        or verb.passive
        or not (clause.holds or clause.over)
        or (clause.implied and not (verb.shifted or clause.changed))
    ):
        return
    if (
        verb.lemma not in KNOWN["habits"]
        and not (frequency and verb.lemma not in KNOWN["idle"] - {"see", "have"})
        and not clause.says("drive")
    ):
        return
    if commute := _commute(clause):
        yield commute
        return
    preposition, things = _activity(clause, frequency.group() if frequency else "")
    if preposition == "at" and has_figure(things[:1]):
        preposition, things = "", ()
    lemma = _SAME_VERBS.get(verb.lemma, verb.lemma)
    predicate = "_".join(filter(None, (third_person(lemma), preposition)))
    values: list[tuple[str, Tokens | None]]
    if not things:
        if (
            (verb.lemma not in _NEEDS_NOTHING and (not frequency or clause.says("go", "play", "do", "get", "have")))
            or (clause.object and is_vague(clause.object))
            or len(standalone(clause)) < len(clause.rest)
        ):
            return
        predicate, values = "does", [(_gerund(verb.lemma), None)]
    else:
        items = [things] if is_name(things) and clause.says("read", "watch") else conjuncts(things)
        values = [
            (canonical(item), item if len(items) > 1 and not preposition else None)
            for item in items
            if _is_a_thing(item, items)
        ]
    for value, item in values:
        if clause.over:
            ends = (
                Claim(who.key, predicate, value),
                Claim(who.key, f"frequency of {value}"),
                *[Claim(who.key, "is", "smoker")] * clause.says("smoke"),
                *[Claim(who.key, third_person(lemma))] * (not things),
            )
            if clause.denied and not clause.ceased and clause.says(*_ABSTAINED) and len(clause.groups) == 1:
                yield stated(
                    who, f"not_{predicate}", value, retell(clause, item), FactType.CONSTRAINT, ends=ends, importance=0.7
                )
            elif clause.after("at", "in", "with", "on", "after", "before", "during") and things and not preposition:
                continue  # "I don't speak Dutch at work any more"
            elif who.sole and (clause.ceased or len(clause.groups) == 1 + bool(preposition)) and not frequency:
                yield Finding(ends=ends)
        elif frequency:
            yield stated(
                who, f"frequency of {value}", frequency.group(), retell(clause), one=not clause.additional, ends=[]
            )
        elif _is_lasting(clause, things):
            ends = (
                *[Claim(who.key, f"not_{predicate}", value)] * clause.says(*_ABSTAINED),
                *(diets_ended_by(who, value) if clause.says("eat") else ()),
            )
            ends += (
                ends[:0]
                if not (old := clause.after("instead of", "rather than"))
                else (Claim(who.key, predicate, canonical(old)),)
            )
            kind = FactType.SKILL if clause.says("speak", "play") else FactType.FACTUAL
            yield stated(who, predicate, value, retell(clause, item), kind, ends=ends, importance=0.5)


def _commute(clause: Clause) -> Finding | None:
    """Whatever the verb, there is one usual way of getting to work."""
    goal = lows(clause.after("to", "into"))
    if (
        clause.verb.lemma not in KNOWN["ways to travel"]
        or goal not in (["work"], ["the", "office"])
        or not clause.holds
    ):
        return None
    means = clause.object or clause.after("by")
    if (means and is_vague(means)) or (not means and clause.says("commute", "take", "get", "go", "catch")):
        return None
    if clause.verb.progressive and not clause.changed and clause.verb.tense is Tense.PRESENT:
        return None
    partly = clause.additional or bool(clause.after("on", "in")) or has_figure(clause.rest)
    way = canonical(means) if means else _gerund(clause.verb.lemma)
    return None if partly else stated(clause.subject, "commute", way, retell(clause), one=True)


def _activity(clause: Clause, frequency: str) -> tuple[str, Tokens]:
    """What the habit is of: the object, or else what its first preposition governs."""
    skipped = set(frequency.split())
    for preposition, words in clause.groups[:3]:
        cut = (
            next((at for at, token in enumerate(words) if token.low == frequency.split()[0]), len(words))
            if frequency
            else len(words)
        )
        if (
            words[:cut]
            and not set(lows(words)) <= skipped
            and not words[0].dates
            and (
                preposition in ("", "to", "on", "from", "at", "with", "for")
                or (preposition == "in" and clause.says("sing", "play", "major"))
            )
        ):
            return preposition, words[:cut]
    return "", ()


def _is_a_thing(item: Tokens, items: list[Tokens]) -> bool:
    """Not "great" in "doing great", nor "hoping" in "reading it and hoping"."""
    another_verb = item is not items[0] and item[0].form and item[0].form != Form.BASE and not items[0][0].form
    return not (is_vague(item) or is_vacuous(item) or another_verb or item[-1].low in KNOWN["judgements"])


def _is_lasting(clause: Clause, things: Tokens) -> bool:
    verb = clause.verb
    if (
        verb.progressive
        and verb.tense is Tense.PRESENT
        and not verb.shifted
        and not clause.changed
        and verb.lemma not in _ONGOING
        and not (clause.says("do") and head(things) in ("master's", "degree", "phd", "mba", "apprenticeship"))
    ):
        return False
    if clause.date is not None and clause.date.since > clause.said_at:
        return False
    if clause.says("see", "spend", "dedicate", "devote", "shoot"):
        return False
    if clause.says("get"):
        return head(things) in KNOWN["conditions"] | {"migraines", "headaches", "hayfever"}
    if clause.says("work"):
        return clause.particle == "on" and (is_name(things) or things[0].low in ("a", "an", "my", "our"))
    if clause.says("write", "read") and verb.progressive and things:
        return (
            head(things) in ("novel", "book", "thesis", "memoir", "screenplay", "dissertation")
            or is_name(things)
            or things[0].kind is Kind.QUOTE
        )
    if clause.says("go", "do", "keep", "follow", "take", "read", "watch", "write"):
        specific = bool(things) and (is_name(things) or things[0].kind is Kind.QUOTE)
        return (
            specific
            or (bool(things) and things[0].plain and len(things) <= 2 and not clause.says("go", "keep"))
            or head(things)
            in (
                "gym",
                "church",
                "bees",
                "chickens",
                "class",
                "classes",
                "course",
                "lessons",
                "diet",
                "bus",
                "train",
                "yoga",
                "therapy",
                "master's",
                "degree",
                "phd",
                "mba",
                "apprenticeship",
            )
        )
    if clause.particle == "for" and not clause.says("volunteer", "write", "coach"):
        return False
    return clause.subject.sort is not Sort.NAME or clause.says(
        "play", "speak", "drink", "eat", "teach", "study", "own", "lead", "manage", "run", "maintain"
    )


def _gerund(lemma: str) -> str:
    return {"swim": "swimming", "run": "running", "jog": "jogging", "knit": "knitting"}.get(
        lemma
    ) or lemma.removesuffix("e") + "ing"
