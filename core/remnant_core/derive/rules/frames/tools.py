"""What someone uses, and their moves from one thing to another."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.usage import dropping, product_name, using
from remnant_core.derive.rules.frames.vocabulary import DEVICES, KIND_NOUNS, KNOWN, is_place, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import Form
from remnant_core.derive.rules.grammar.phrases import (
    bare,
    canonical,
    conjuncts,
    has_figure,
    head,
    is_name,
    is_vacuous,
    is_vague,
)
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence

_SWITCHING = KNOWN["switching verbs"]
_TRADING = ("replace", "swap", "trade", "ditch", "drop", "abandon", "dump", "leave", "sell")
_DROPPING = KNOWN["dropping verbs"]


def tools(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if lows(clause.subject_words) == ["everything"]:
        clause = replace(clause, subject=(who := clause.discourse.group))
    elif who.sort is Sort.GROUP and clause.says("be") and kind_of(clause.object) and len(clause.subject_words) > 1:
        yield from using(clause, who, clause.object, True) if clause.holds else ()  # "the codebase is TypeScript"
        return
    if (
        clause.says("replace")
        and clause.verb.passive
        and clause.news
        and (kind_of(new := clause.after("by", "with")) or (is_name(new) and kind_of(clause.subject_words)))
    ):
        yield dropping(clause.discourse.group, clause.subject_words)
        yield from using(clause, clause.discourse.group, new, kind_of(new) == kind_of(clause.subject_words))
    elif (
        clause.says("be")
        and clause.holds
        and kind_of(clause.subject_words)
        and lows(clause.object)[:1] in (["my"], ["our"])
    ):
        if KIND_NOUNS.get(head(clause.object)) == kind_of(clause.subject_words):  # "Firefox is my browser"
            yield from using(
                clause,
                clause.discourse.writer if clause.object[0].low == "my" else clause.discourse.group,
                clause.subject_words,
                True,
            )
    elif who.sort is Sort.THING or (who.sort is Sort.NAME and who.noun and who.noun[-1] in KIND_NOUNS):
        yield from _runs_on(clause)
    elif not who.animate or clause.imperative:
        return
    elif clause.says("bank") and clause.holds and is_name(bank := clause.after("with", "at")):
        yield from using(clause, who, bank, clause.changed, kind="bank")
    elif clause.says("use", "drive") or (clause.says(*_USING) and _known_tool(clause)):
        yield from _uses(clause)
    elif clause.news and clause.says("rebuild", "rewrite") and kind_of(tool := clause.after("in", "with", "on")):
        yield from using(clause, who, tool, True, () if is_vague(clause.object) else clause.object)
    elif clause.news or (clause.holds and clause.verb.progressive and who.sort is Sort.GROUP and _known_tool(clause)):
        yield from _switched(clause)


_USING = KNOWN["using verbs"]


def _known_tool(clause: Clause) -> Tokens:
    if clause.says("be"):
        candidates = (
            [clause.after("on", "with", *["in"] * (lows(clause.subject_words) not in (["i"], ["we"])))]
            if not clause.object
            else [clause.object[:-1]] * (head(clause.object) in ("user", "shop"))
        )
    elif clause.says("have", "own"):
        candidates = [clause.object] * (kind_of(clause.object) in DEVICES)
    else:
        candidates = [
            clause.after("on", "in", "with", "to", "via", "through"),
            clause.object if clause.says("run", "write") else (),
        ]
    return next((words for words in candidates if kind_of(words) and (clause.says("bank") or not is_place(words))), ())


def _uses(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    direct = clause.says("use", "drive")
    things = clause.object if direct else _known_tool(clause)
    purpose = (
        clause.after("for", "as")
        if direct or things is clause.object
        else clause.object
        if not clause.says("be")
        else ()
    )
    if clause.verb.passive or (clause.says("drive") and (clause.has("for") or lows(things)[:1] not in (["a"], ["an"]))):
        return
    instead = (
        (clause.changed and not clause.verb.shifted) or clause.says("drive") or clause.has("instead of", "rather than")
    )
    for at, tool in enumerate(conjuncts(things)):
        if is_vague(tool) or len(tool) > 5 or tool[0].form & Form.GERUND:
            continue
        if clause.over:
            if clause.ceased or not (purpose or clause.has("in", "on", "at")) or not direct:
                yield dropping(who, tool)
        elif clause.holds and (kind := "car" if clause.says("drive") else kind_of(tool)):
            yield from using(clause, who, tool, instead and at == 0, purpose, kind)
        elif (
            clause.holds
            and not is_vacuous(tool)
            and (purpose or tool[0].low not in ("my", "our") or tool[-1].capital or has_figure(tool))
        ):
            told = retell(clause, tool if len(conjuncts(things)) > 1 else None)
            yield stated(who, "uses", product_name(tool), told)
    if clause.holds and not is_vague(old := clause.after("instead of", "rather than", "not")):
        yield dropping(who, old)


def _switched(clause: Clause) -> Iterator[Finding]:
    who, thing = clause.subject, clause.object
    old: Tokens = ()
    new: Tokens = ()
    purpose = clause.after("for")
    if clause.says(*_SWITCHING) or (clause.says("go") and (clause.has("from") or clause.particle == "back")):
        old = clause.after("from", "off") or clause.after("away")
        old = old[1:] if lows(old)[:1] == ["of"] else old
        new, purpose = (
            clause.after("to", "onto", "into") or (clause.after("in") if clause.says("rewrite") else ()),
            thing or purpose,
        )
        if clause.says("move", "go", "change", "convert", "bump", "rewrite") and not (
            kind_of(new) or kind_of(old) or (is_name(old) and not is_place(old) and not clause.says("go"))
        ):
            return
        if new and new[0].kind is not Kind.WORD and kind_of(thing):  # "upgraded Postgres to 16"
            new, old, purpose = [*thing[:1], *new], (), ()
        elif (
            thing
            and not kind_of(new)
            and not old
            and (noun := head(thing).removesuffix("s")) in KIND_NOUNS
            and is_name(new)
        ):
            yield from using(clause, who, new, True, kind=KIND_NOUNS[noun])
            return
        elif thing and not kind_of(new) and not is_name(old):
            return
    elif clause.says(*_TRADING) and (new := clause.after("with", "for", "in favor of", "in favour of")):
        old, purpose = thing or clause.after("in", "out"), ()
        if clause.says("leave", "sell") and not kind_of(new):
            new = ()
    elif (
        clause.says("drop", "cancel", "remove", "delete")
        and not is_name(thing)
        and not kind_of(thing)
        and head(thing) not in ("subscription", "membership", "account")
    ):
        return
    elif clause.says("remove", "delete", "uninstall") and lows(clause.after("from"))[:1] == ["my"]:
        return  # from one machine
    elif clause.says(*_DROPPING) or (clause.says("get") and lows(thing)[:2] == ["rid", "of"]):
        old = thing[2:] if clause.says("get") else thing or clause.after("out")
        if head(old) in ("subscription", "membership", "account") and not is_vague(old):
            yield dropping(who, old)
            old = bare(old)[:-1]
    elif clause.says("finish") and thing and thing[0].lemma in _SWITCHING and kind_of(clause.after("to")):
        new = clause.after("to")
    elif clause.says("buy", "get", "pick") and kind_of(new := _for_oneself(clause)) in DEVICES:
        yield from using(clause, who, new, instead=kind_of(new) == "phone" or "new" in clause.words)
        return
    elif (
        clause.says("adopt", "standardise", "standardize")
        or lows(clause.rest)[:2] == ["in", "on"]
        or (clause.says("set") and clause.particle == "up")
        or (clause.says("install", "put") and kind_of(thing) == "operating system")
    ):
        new = tool if kind_of(tool := thing or clause.after("on", "up")) else ()
    else:
        return
    if old and not is_vague(old):
        yield dropping(who, old)
    if (
        new
        and not is_vague(new)
        and len(new) <= 5
        and not (new[0].form & Form.BASE and not kind_of(new) and len(new) > 1)
    ):
        if kind_of(new) or (kind_of(old) and is_name(new)):
            yield from using(
                clause,
                who,
                new,
                not old or kind_of(old) != kind_of(new) or kind_of(new) in DEVICES or not purpose,
                purpose,
                kind_of(new) or kind_of(old),
            )
        elif head(new) in KNOWN["drinks"]:
            yield stated(who, "drinks", canonical(new), sentence(who.label, "drinks", spell(new)))
        elif new[0].kind is not Kind.NUMBER and not clause.says("drop", "leave", "transition") and not is_place(new):
            yield stated(who, "uses", canonical(new), sentence(who.label, "has switched to", phrase(new)))


def _for_oneself(clause: Clause) -> Tokens:
    """What was bought, unless it was for someone else."""
    thing = clause.object or clause.after("up")
    thing = thing[1:] if lows(thing)[:1] in (["myself"], ["ourselves"]) else thing
    given = not {"a", "an"}.isdisjoint(lows(thing)[1:]) or (
        clause.has("for") and head(clause.after("for")) not in ("birthday", "christmas")
    )
    return () if given else thing


def _runs_on(clause: Clause) -> Iterator[Finding]:
    """ "Our backend is written in Go", "my editor is Helix", "the site now runs on Netlify"."""
    subject = clause.subject
    if not subject.owner or not subject.owner.animate:
        return
    named = KIND_NOUNS.get(" ".join(subject.noun)) or KIND_NOUNS.get(
        subject.noun[-1] if subject.noun[0] in ("main", "primary", "default", "daily") else "", ""
    )
    tool: Tokens = ()
    whole = subject.noun[-1] in KNOWN["software"] and kind_of(clause.object)  # "the backend is Flask"
    if (clause.says("be") and (whole or (named and (kind_of(clause.object) or is_name(clause.object))))) or (
        clause.says("use", "run") and kind_of(clause.object)
    ):
        tool = clause.object
    elif clause.says(
        "be",
        "run",
        "write",
        "build",
        "host",
        "deploy",
        "live",
        "store",
        "base",
        "go",
        "handle",
        "manage",
        "do",
        "serve",
        *_SWITCHING,
    ):
        tool = (
            clause.after("to", *["in"] * clause.says("rewrite"))
            if clause.says(*_SWITCHING)
            else clause.after("on", "in", "with", "to", "by", "through", "via")
        )
        tool = tool if kind_of(tool) and not is_place(tool) and not tool[0].form & Form.BASE else ()
    if not tool:
        return
    moved = clause.news and clause.says("rewrite", *_SWITCHING)
    if clause.over:
        yield dropping(subject.owner, tool)
    elif clause.holds or moved or (clause.verb.tense is Tense.FUTURE and _is_reversal(clause)):
        moved = moved or not clause.holds
        owner = subject.owner
        direct = tool is clause.object and clause.says("be") and bool(named)
        kind = kind_of(tool) or named
        purpose = () if direct else clause.subject_words
        for finding in using(clause, owner, tool, direct or moved or clause.changed, purpose, kind):
            yield finding if moved else Finding(finding.claim, retell(clause), finding.kind, ends=finding.ends)
        if tool is clause.object and kind_of(beside := clause.after("with", "on")) not in ("", kind):
            yield from using(clause, owner, beside, False)
        if old := clause.after("from", "instead of", "off"):
            yield dropping(owner, conjuncts(old)[0])


def _is_reversal(clause: Clause) -> bool:
    """What "will be" is decided, where it is told as a change of mind."""
    cues = clause.discourse.surroundings & {"reversed", "decided", "decision", "minds", "instead", "overruled"}
    return bool(cues) and not clause.verb.negated
