"""How much, how many and at what hour."""

import re
from collections.abc import Iterator
from itertools import takewhile

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.phrases import canonical, head, is_clock, is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import retell, sentence

_SPANS = KNOWN["spans"]
_AMOUNTS = {"earn": "salary", "make": "salary", "weigh": "weight", "charge": "rate"}


def amounts(clause: Clause) -> Iterator[Finding]:
    who, what = clause.subject, clause.object or clause.after("about", "around", "over", *["in"] * clause.says("put"))
    if (
        not who.animate
        or (who.sort is Sort.NAME and not clause.says("earn", "have"))
        or clause.verb.negated
        or clause.imperative
    ):
        return
    counted = bool(what) and what[0].kind is Kind.NUMBER
    if (
        clause.holds
        and counted
        and (slot := _AMOUNTS.get(clause.verb.lemma))
        and (slot != "salary" or re.search(r"[$€£]|\dk|\d{3}", what[0].low))
    ):
        yield stated(who, slot, what[0].low.replace(",", ""), retell(clause), one=True)
    elif clause.holds and clause.says("be") and _is_pay(pay := clause.after("on")):
        yield stated(who, "salary", pay[0].low.replace(",", ""), sentence(who.label, "earns", spell(pay)), one=True)
    elif (
        clause.holds
        and counted
        and clause.says("pay", "spend")
        and not {"hour", "minute"} & {singular(low) for low in lows(what)}
        and not is_vague(item := clause.after("for", "in", "on") or (what[-1:] if head(what) == "rent" else ()))
    ):
        slot = "rent" if head(item) == "rent" else f"spending on {canonical(item)}"
        yield stated(who, slot, what[0].low.replace(",", ""), retell(clause), one=True)
    elif (
        clause.holds
        and (hour := clause.after("at", "around"))
        and (is_clock(hour[0]) or hour[0].low.isdigit())
        and len(hour) == 1
    ):
        told = takewhile(lambda token: token.low not in ("because of", "due to", "since"), clause.rest)
        action = [t.low for t in told if t is not hour[0] and t.plain and t.low not in ("day", "morning")]
        if (
            not (clause.verb.progressive and clause.verb.tense is Tense.PRESENT)
            and not (clause.says("be", "have") and clause.particle != "up")
            and not is_vague(clause.object or hour)
            and clause.date is None
            and not clause.restricted
            and not any(token.capital and token.low.endswith("days") for token in clause.sentence)
        ):
            verb = "wake" if clause.says("get", "be") and clause.particle == "up" else clause.verb.lemma
            yield stated(who, " ".join(["time to", verb, *action]), hour[0].low, retell(clause), one=True)
    elif counted and len(what) > 1 and what[1].low != "of" and not is_vague(what[1:]) and "and" not in lows(what):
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
        elif _is_running_total(clause) and thing not in _SPANS - {"hour", "time"}:
            about = "".join(f" {t.low}" for t in clause.after("in", "on", "for", "from", "at") if t.plain)
            yield stated(who, f"total {clause.verb.lemma} {noun}{about}", _figure(what), retell(clause), one=True)


def _is_pay(words: Tokens) -> bool:
    return (
        bool(words)
        and bool(re.fullmatch(r"[$€£]?(?:\d{2,3},\d{3}|\d{2,3}k)", words[0].low))
        and (len(words) == 1 or words[-1].low == "year")
    )


def _is_running_total(clause: Clause) -> bool:
    so_far = clause.happened and clause.verb.tense is Tense.PERFECT
    return so_far and not clause.says("be", "have") and "more" not in clause.words


def _figure(what: Tokens) -> str:
    numbers = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    return str(numbers.index(what[0].low) + 1) if what[0].low in numbers else what[0].low.replace(",", "")
