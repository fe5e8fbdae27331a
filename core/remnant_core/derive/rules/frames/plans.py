"""Goals, plans and decisions. A plan is never taken for the change that it plans."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.usage import dropping, using
from remnant_core.derive.rules.frames.vocabulary import KNOWN, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import RELATIONS, Form
from remnant_core.derive.rules.grammar.phrases import (
    attachments,
    canonical,
    has_figure,
    head,
    is_name,
    is_vacuous,
    is_vague,
)
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence, standalone
from remnant_core.facts.model import FactType

# "I want to know" and "I'm trying to fix" are about the conversation at hand.
_OF_THE_MOMENT = (KNOWN["idle"] - {"get", "have"}) | KNOWN["of the moment"]


def plans(clause: Clause) -> Iterator[Finding]:
    who, rest = clause.subject, standalone(clause)
    if clause.says("let") and lows(clause.rest)[:1] == ["us"]:
        yield from _chosen(clause, clause.discourse.group, clause.rest[1:])
    elif who.sort is Sort.THING and who.noun[-1] in ("goal", "plan", "dream", "aim") and who.owned and who.owner:
        if clause.says("be") and clause.holds and (aim := _aim(rest)):
            yield stated(who.owner, "goal", aim, retell(clause), FactType.GOAL, one=False)
    elif not who.animate or clause.imperative:
        return
    elif clause.says("decide", "agree", "choose", "opt", "settle", "pick", "go") and clause.news and _is_choice(clause):
        yield from _decided(clause, rest)
    elif (
        clause.says("go", "stick")
        and clause.particle == "with"
        and ((clause.holds and clause.verb.progressive) or clause.verb.tense is Tense.FUTURE)
    ):
        yield from _chosen(clause, who, [*clause.verb_words[-1:], *clause.rest])
    elif clause.says("train", "save", "study", "prepare") and (target := clause.after("for")) and not is_vague(target):
        if clause.holds and clause.verb.progressive:
            yield stated(who, "goal", canonical(target), retell(clause), FactType.GOAL)
        elif clause.over:
            yield ended(who, ["goal"], canonical(target))
    elif (
        clause.says("look", "hunt", "search")
        and clause.verb.progressive
        and head(sought := clause.after("for")) in KNOWN["dwellings"] | {"job", "work"}
    ):
        if clause.holds:
            yield stated(who, "goal", canonical(sought), retell(clause), FactType.GOAL)
        elif clause.over:
            yield ended(who, ["goal"], canonical(sought))
    elif (clause.says("want", "plan", "hope", "aim", "intend", "dream") or _is_striving(clause)) and (
        aim := _aim(rest)
    ):
        if clause.holds:
            yield stated(who, "goal", aim, retell(clause), FactType.GOAL, importance=0.5)
        elif clause.over:
            yield ended(who, ["goal"], aim)
    elif clause.news and (
        clause.says("abandon", "cancel", "scrap", "shelve")
        or (clause.says("give", "call", "pull", "drop") and clause.particle in ("up", "off", "out"))
    ):
        dropped = clause.object or next((words for _, words in clause.groups if words), [])
        dropped = dropped[1:] if lows(dropped)[:1] == ["of"] else dropped
        if (
            aim := _aim(clause.rest[clause.rest.index(dropped[-1]) + 1 :])
            if head(dropped) in ("plan", "plans", "goal")
            else ""
        ):
            yield ended(who, ["goal"], aim)
        elif not is_vague(dropped):
            yield ended(who, ["goal"], canonical(dropped))
            yield dropping(who, dropped)
    elif _is_scheduled(clause) and rest and not is_vague(clause.object or clause.after("to", "in", "for", "at")):
        value = " ".join([clause.verb.lemma, *(token.low for token in rest if token.plain)])
        yield stated(who, "plans", value, retell(clause), FactType.GOAL, importance=0.5)


def _is_striving(clause: Clause) -> bool:
    """Most of what someone is "trying to" do is the task at hand."""
    aims = (["to", verb] for verb in ("save", "lose", "quit", "cut", "pay", "gain"))
    return clause.says("try") and clause.verb.progressive and lows(clause.rest)[:2] in aims


def _aim(rest: Tokens) -> str:
    """ "To run a marathon next year" and "a marathon" are one goal."""
    if len(rest) > 1 and rest[0].low == "a" and "trip" in lows(rest):
        return canonical(
            rest[
                : next(
                    (at for at, token in enumerate(rest) if token.dates or token.low in ("in", "for", "with")),
                    len(rest),
                )
            ]
        )
    if len(rest) < 3 or rest[0].low not in ("to", "on", "of") or not rest[1].form & (Form.BASE | Form.GERUND):
        return ""
    thing = next((words for _, words in attachments(rest[2:]) if words), [])
    if rest[1].lemma == "learn" and lows(rest[2:3]) == ["to"] and len(rest) > 3:
        return f"learn to {rest[3].low}"
    if (
        (rest[1].lemma in _OF_THE_MOMENT and not (rest[1].lemma == "do" and thing and thing[-1].capital))
        or is_vague(thing)
        or is_vacuous(thing)
    ):
        return ""
    return (
        canonical(thing)
        if rest[1].lemma in ("run", "buy", "learn", "do", "get")
        else f"{rest[1].lemma} {canonical(thing)}"
    )


def _is_choice(clause: Clause) -> bool:
    if clause.says("go", "pick"):
        return bool(kind_of(clause.after("with", "for") if clause.says("go") else clause.object)) and not clause.has(
            "to", "up"
        )
    return not clause.says("agree", "settle") or clause.particle in ("to", "on")


def _decided(clause: Clause, rest: Tokens) -> Iterator[Finding]:
    who, words = clause.subject, lows(rest)
    if words[:1] == ["against"] or words[:2] == ["not", "to"]:
        if not is_vague(thing := clause.after("against")):
            yield ended(who, ["goal"], _aim(rest[1:]) or canonical(thing))
            yield dropping(who, thing)
        elif aim := _aim(rest[1:]):
            yield ended(who, ["goal"], aim)
        return
    choice = list(_chosen(clause, who, rest[1:] if words[:1] == ["to"] else [*clause.verb_words[-1:], *rest]))
    yield from choice
    if (
        not choice
        and len(rest) > 2 - is_name(rest[-1:])
        and not is_vague(rest[-1:])
        and rest[-1].low not in ("up", "out")
    ):
        value = " ".join(token.low for token in rest if token.plain)
        yield stated(who, "decided", value, retell(clause), FactType.DECISION, importance=0.7)


def _chosen(clause: Clause, who: Referent, action: Tokens) -> Iterator[Finding]:
    """A choice of tool: "use X", "go with X", "switch to X", "drop X"."""
    if not action or clause.verb.negated:
        return
    groups = attachments(action[1:])
    found = {word: words for word, words in reversed(groups) if words}
    verb, old = (
        action[0].lemma,
        found.get("instead of") or found.get("over") or found.get("from") or found.get("rather than"),
    )
    tool = (
        found.get("")
        if verb in ("use", "adopt", "choose", "pick")
        else found.get("with") or found.get("to") or found.get("on")
    )
    if verb in ("drop", "ditch", "replace", "remove") and kind_of(found.get("", [])):
        old, tool = found[""], found.get("with") or found.get("for")
    elif verb not in (
        "use",
        "adopt",
        "choose",
        "pick",
        "go",
        "stick",
        "switch",
        "move",
        "migrate",
        "decide",
        "settle",
        "agree",
        "standardise",
        "standardize",
        "opt",
    ):
        return
    if (
        tool
        and verb == "go"
        and not kind_of(tool)
        and not is_vague(tool)
        and clause.subject.sort is Sort.GROUP
        and tool[0].plain
        and tool[0].low not in RELATIONS
        and not tool[0].capital
    ):
        yield stated(
            who, "decided", canonical(tool), sentence(who.label, "has decided on", phrase(tool)), FactType.DECISION
        )
    if old and not is_vague(old):
        yield dropping(who, old)
    if tool and (
        kind_of(tool)
        or (verb in ("use", "adopt", "choose") and (is_name(tool) or (has_figure(tool[:1]) and len(tool) == 1)))
    ):
        purpose = found.get("for", []) if found.get("for") is not tool else []
        for finding in using(clause, who, tool, True, purpose):
            served = "" if is_vague(purpose) else f"for {phrase(purpose)}"
            yield replace(
                finding, text=sentence(who.label, "has decided on", phrase(tool), served), kind=FactType.DECISION
            )


def _is_scheduled(clause: Clause) -> bool:
    verb, date = clause.verb, clause.date
    ahead = verb.tense is Tense.FUTURE or (
        verb.tense is Tense.PRESENT and (verb.progressive or clause.says("have", "start"))
    )
    stated_plainly = not (verb.negated or verb.modal or clause.conditional or clause.implied)
    return (
        ahead
        and stated_plainly
        and date is not None
        and date.since > clause.said_at
        and verb.lemma not in KNOWN["idle"] - {"have", "get", "see"}
        and not clause.says("plan", "work")
    )
