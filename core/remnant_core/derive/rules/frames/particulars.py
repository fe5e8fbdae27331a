"""The last resort: any plain statement that gives a figure or a name for something of the writer's, retold as it is."""

from collections.abc import Iterator
from itertools import pairwise

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.vocabulary import KIND_NOUNS, KNOWN, is_medicine, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.figures import figures
from remnant_core.derive.rules.grammar.lexicon import Form, singular, third_person
from remnant_core.derive.rules.grammar.phrases import head, is_name, is_vacuous, is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import retell, standalone

_LONGEST = 12


def particulars(clause: Clause) -> Iterator[Finding]:
    who, rest, verb = clause.subject, standalone(clause), clause.verb
    in_passing = (
        verb.progressive
        and verb.tense is Tense.PRESENT
        and not (
            clause.changed or (clause.says("expect", "pay", "earn") or (who.sort is Sort.NAME and clause.says("work")))
        )
    )
    if not clause.holds or in_passing or clause.implied or verb.lemma in KNOWN["conversational"]:
        return
    if (
        (
            verb.passive
            and who.animate
            and not (who.speaks and clause.says("insure", "register", "enrol", "enroll", "subscribe"))
        )
        or not any(token.plain for token in rest)
        or len(rest) < len(clause.rest)
        or len(rest) > _LONGEST
        or is_vague(rest[:1])
        or is_vacuous(clause.object)
    ):
        return
    if clause.says("be", "have", "get") and any(a.low == "to" and b.form & Form.BASE for a, b in pairwise(rest)):
        return
    timetabled = (who.sort is Sort.THING and clause.says("meet", "be", "start", "run")) or clause.says(
        "launch", "ship", "release", "open"
    )
    if clause.date is not None and not timetabled:
        return
    if _is_particular(clause, rest):
        value = " ".join(token.low for token in rest if token.plain or token.dates)
        yield stated(who, third_person(verb.lemma), value, retell(clause), importance=0.4)


def _is_particular(clause: Clause, rest: Tokens) -> bool:
    who = clause.subject
    figure = bool(figures(rest).keys() - {"code", "email"})
    kept = (
        who.sort is Sort.THING
        and (who.noun[-1] in KNOWN["attributes"] | KNOWN["belongings"] or who.noun[-1] in KIND_NOUNS)
        and clause.says("be", "live", "keep", "store", "sit")
    )
    if kept and clause.particle in ("in", "under", "on", "behind", "inside") and lows(rest)[1:2] in (["the"], ["my"]):
        return True  # where it is to be found
    named = any(token.capital or token.text.isupper() or token.kind is Kind.CODE for token in rest)
    if who.sort is Sort.NAME:  # most often a plain noun that opens the sentence
        if clause.says("work") and clause.particle == "on":
            return True
        if clause.says("be") and head(clause.subject_words).endswith("s") and clause.after("for") and figure:
            return True  # "Tokens are valid for an hour"
        return clause.says("go", "run", "cost", "take") and (figure or bool(kind_of(rest[-1:])))
    if who.sort is Sort.THING and not who.owned:
        return (
            len(who.noun) <= 3
            and who.noun[-1] not in KNOWN["remarks"]
            and (figure or (named and (not clause.says("be", "have") or clause.particle in ("in", "on", "at"))))
        )
    if not (who.speaks or (who.owned and who.sole)) or (who.sort is Sort.THING and who.noun[-1] in KNOWN["remarks"]):
        return False
    if clause.says("be", "have"):
        return (
            (
                figure
                and singular(head(clause.object)) not in KNOWN["remarks"] | {"away", "late"}
                and not clause.has("away")
            )
            or is_medicine(clause.after("on"))
            or lows(rest)[-2:] in (["in", "hospital"], ["on", "leave"], ["maternity", "leave"], ["paternity", "leave"])
            or (who.sort is Sort.GROUP and is_name(clause.after("on")))
        )
    # A team's way of working, or one's own way with one's own things: "we squash all PRs", "I take my coffee black".
    customary = (
        who.speaks
        and clause.verb.lemma in KNOWN["customs"]
        and not is_vague([t for t in rest if t.low not in ("my", "our")])
    )
    return figure or named or customary
