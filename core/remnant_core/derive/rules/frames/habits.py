"""What someone has and does, how many and how often, and what has happened to them."""

import re
from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.identity import diets_ended_by
from remnant_core.derive.rules.frames.tools import dropping
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS, singular, third_person
from remnant_core.derive.rules.grammar.phrases import canonical, conjuncts, head, is_clock, is_name, is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import retell, standalone
from remnant_core.facts.model import FactType

_FREQUENCY = re.compile(
    r"\b(?:(?:once|twice|\w+ (?:times|days|nights|mornings|hours)) (?:a|per|each|every) (?:day|week|month|year)"
    r"|every (?:other |\w+ (?=days|weeks|months))?(?:\w*day|morning|evening|night|week|weekend|month)s?|daily|weekly"
    r"|on (?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)days(?: and \w+days)?|weekends))\b"
)
_COUNTABLE = WORDS["pets"] | {"kid", "child", "son", "daughter", "brother", "sister", "sibling", "grandchild"}
_SPANS = frozenset(
    {
        "year",
        "month",
        "week",
        "day",
        "hour",
        "minute",
        "time",
        "question",
        "option",
        "idea",
        "choice",
        "problem",
        "issue",
    }
)
_ABSTAINED = ("eat", "drink", "smoke", "drive", "speak")
_AMOUNTS = {"earn": "salary", "make": "salary", "weigh": "weight", "charge": "rate"}
_SAME_VERBS = {"practise": "practice", "own": "have", "study": "learn"}
_NEEDS_NOTHING = (
    "smoke",
    "vape",
    "drink",
    "meditate",
    "swim",
    "run",
    "cycle",
    "knit",
    "paint",
    "bake",
    "climb",
    "surf",
    "ski",
    "sail",
    "jog",
    "drive",
    "commute",
    "volunteer",
)
_ONGOING = (
    "learn",
    "study",
    "take",
    "build",
    "develop",
    "read",
    "write",
    "work",
    "teach",
    "coach",
    "volunteer",
    "rent",
    "manage",
    "lead",
)


def amounts(clause: Clause) -> Iterator[Finding]:
    who, what = clause.subject, clause.object or clause.after("about", "around", "over")
    if (
        not who.animate
        or who.sort is Sort.NAME
        and not clause.says("earn", "have")
        or clause.verb.negated
        or clause.imperative
    ):
        return
    counted = bool(what) and (what[0].kind is Kind.NUMBER or (what[0].low == "one" and len(what) > 1))
    if (
        clause.holds
        and counted
        and (slot := _AMOUNTS.get(clause.verb.lemma))
        and (slot != "salary" or re.search(r"[$€£]|\dk|\d{3}", what[0].low))
    ):
        yield stated(who, slot, what[0].low.replace(",", ""), retell(clause), one=True)
    elif (
        clause.holds
        and counted
        and clause.says("pay", "spend")
        and not is_vague(item := clause.after("for", "in", "on") or what[1:] * (head(what) == "rent"))
    ):
        slot = "rent" if head(item) == "rent" else f"spending on {canonical(item)}"
        yield stated(who, slot, what[0].low.replace(",", ""), retell(clause), one=True)
    elif (
        clause.holds
        and (hour := clause.after("at", "around"))
        and (is_clock(hour[0]) or hour[0].low.isdigit())
        and len(hour) == 1
    ):
        action = [t.low for t in clause.rest if t is not hour[0] and t.plain and t.low not in ("day", "morning")]
        if (
            not clause.verb.progressive
            and not clause.says("be", "have")
            and not is_vague(clause.object or hour)
            and clause.date is None and not any(token.capital and token.low.endswith("days") for token in clause.sentence)
        ):
            verb = "wake" if clause.says("get") and clause.particle == "up" else clause.verb.lemma
            yield stated(who, " ".join(["time to", verb, *action]), hour[0].low, retell(clause), one=True)
    elif counted and len(what) > 1 and not is_vague(what[1:]) and "and" not in lows(what):
        thing = singular(head(what[1:]))
        noun = " ".join([*lows(what[1:-1]), thing]) if "of" not in lows(what) else spell(what[1:]).lower()
        noun = {"kid": "child"}.get(noun, noun)
        if (
            clause.holds
            and clause.says("have", "own", "manage", "lead", "keep", "teach", "take")
            and thing not in _SPANS
            and not clause.additional
        ):
            slot = f"number of {noun}" if clause.says("have", "own", "keep") else f"{clause.verb.lemma} {noun}"
            yield stated(who, slot, _figure(what), retell(clause), one=True)
        elif clause.happened and clause.verb.tense is Tense.PERFECT and not clause.says("be", "have"):
            if thing not in _SPANS - {"hour", "time"} and "more" not in clause.words:  # a running total
                about = "".join(f" {t.low}" for t in clause.after("in", "on", "for", "from", "at") if t.plain)
                yield stated(who, f"total {clause.verb.lemma} {noun}{about}", _figure(what), retell(clause), one=True)


def belongings(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if (
        who.sort is Sort.THING
        and who.owned
        and who.owner
        and clause.news
        and clause.verb.passive
        and clause.says("steal", "sell", "totaled", "totalled")
    ):
        yield dropping(who.owner, clause.subject_words)
    if not who.animate or clause.imperative:
        return
    if clause.news and (
        clause.says("sell", "donate", "return", "quit", "totaled", "totalled")
        or (clause.says("give", "cut") and clause.has("away", "out"))
        or (clause.says("come", "go", "get") and clause.particle == "off")
    ):
        if not is_vague(thing := clause.object or clause.after("away", "out", "off")):
            yield dropping(who, thing)
    elif (
        clause.says("be")
        and clause.particle == "off"
        and clause.holds
        and clause.changed
        and not is_vague(clause.after("off"))
    ):
        yield dropping(who, clause.after("off"))
    elif clause.says("have", "own") and not clause.verb.progressive:
        for thing in conjuncts(clause.object):
            lasting = (
                clause.says("own")
                or singular(head(thing)) in _COUNTABLE | KNOWN["belongings"]
                or head(thing) in KNOWN["belongings"]
            )
            if not lasting or is_vague(thing):
                continue
            if (clause.denied and not clause.ceased and thing[0].low == "any") or (
                clause.holds and thing[0].low == "no" and not clause.changed
            ):
                yield stated(
                    who, "not_has", canonical(thing), retell(clause), ends=ended(who, ["has"], canonical(thing)).ends
                )
            elif clause.over or (clause.holds and thing[0].low == "no"):
                yield dropping(who, thing)
                yield ended(
                    who,
                    [f"pet_{singular(head(thing))}", f"number of {singular(head(thing))}"][
                        : 2 * (singular(head(thing)) in WORDS["pets"])
                    ],
                )
            elif clause.holds:
                yield stated(who, "has", canonical(thing), retell(clause, thing if thing != clause.object else None))


def habits(clause: Clause) -> Iterator[Finding]:
    who, verb = clause.subject, clause.verb
    frequency = _FREQUENCY.search(" ".join(lows(clause.tokens)))
    if clause.says("take") and clause.news and clause.particle == "up" and not is_vague(hobby := clause.after("up")):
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
    preposition, things = _activity(clause, frequency.group() if frequency else "")
    lemma = _SAME_VERBS.get(verb.lemma, verb.lemma)
    predicate = "_".join(filter(None, (third_person(lemma), preposition)))
    if not things:
        if (verb.lemma not in _NEEDS_NOTHING and (not frequency or clause.says("go", "play", "do", "get", "have"))) or (clause.object and is_vague(clause.object)):
            return
        predicate, values = "does", [(_gerund(verb.lemma), None)]
    else:
        items = conjuncts(things)
        values = [
            (canonical(item), item if len(items) > 1 and not preposition else None)
            for item in items
            if not is_vague(item)
        ]
    for value, item in values:
        if clause.over:
            ends = (
                Claim(who.key, predicate, value),
                Claim(who.key, f"frequency of {value}"),
                *[Claim(who.key, third_person(lemma))] * (not things),
            )
            if clause.denied and not clause.ceased and clause.says(*_ABSTAINED) and len(clause.groups) == 1:
                yield stated(
                    who, f"not_{predicate}", value, retell(clause, item), FactType.CONSTRAINT, ends=ends, importance=0.7
                )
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


def events(clause: Clause) -> Iterator[Finding]:
    who, date, rest = clause.subject, clause.date, standalone(clause)
    if not who.animate or not clause.happened or clause.verb.lemma in KNOWN["idle"] - {"get", "have", "see", "try"}:
        return
    thing = clause.object or next((words for _, words in clause.groups if words and not words[0].dates), [])
    content = [token for token in rest if token.plain]
    if not content or is_vague([token for token in thing if token.low not in ("my", "our")]) or thing[-1] not in rest:
        return
    if len(rest) < len(clause.rest) and not any(token.capital for token in content) and len(content) < 3:
        return  # what mattered was in the part that cannot stand alone
    if date is None and (clause.verb.lemma not in KNOWN["milestones"] or clause.implied or who.sort is Sort.NAME):
        return
    if date is not None and date.since > clause.said_at:
        return
    value = " ".join([*(token.low for token in content), *([date.label] if date else [])])
    yield stated(who, clause.verb_words[-1].low, value, retell(clause), FactType.EVENT, importance=0.5)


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
            and preposition in ("", "to", "on", "from", "at", "with", "for")
        ):
            return preposition, words[:cut]
    return "", ()


def _is_lasting(clause: Clause, things: Tokens) -> bool:
    verb = clause.verb
    if (
        verb.progressive
        and verb.tense is Tense.PRESENT
        and not verb.shifted
        and not clause.changed
        and verb.lemma not in _ONGOING
    ):
        return False
    if clause.date is not None and clause.date.since > clause.said_at:
        return False
    if clause.says("get"):
        return head(things) in KNOWN["conditions"] | {"migraines", "headaches", "hayfever"}
    if clause.says("work"):
        return clause.particle == "on" and (is_name(things) or things[0].low in ("a", "an", "my", "our"))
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


def _figure(what: Tokens) -> str:
    numbers = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    return str(numbers.index(what[0].low) + 1) if what[0].low in numbers else what[0].low.replace(",", "")
