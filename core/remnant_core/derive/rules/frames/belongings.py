"""What someone has, and what they have parted with."""

from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.usage import dropping
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS, singular
from remnant_core.derive.rules.grammar.phrases import canonical, conjuncts, head, is_name, is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import lows
from remnant_core.derive.rules.grammar.wording import retell

_COUNTABLE = WORDS["pets"] | {"kid", "child", "son", "daughter", "brother", "sister", "sibling", "grandchild"}


def belongings(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    if (
        who.sort is Sort.THING
        and who.owned
        and who.owner
        and clause.news
        and clause.verb.passive
        and clause.says("steal", "sell", "total")
    ):
        yield dropping(who.owner, clause.subject_words)
    if clause.says("steal", "nick") and clause.news and lows(clause.object)[:1] in (["my"], ["our"]):
        yield dropping(clause.discourse.writer, clause.object)
    if not who.animate or clause.imperative or (clause.says("quit") and "saving" in clause.words):
        return
    if clause.news and (
        clause.says("sell", "donate", "return", "quit", "total")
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
                or (who.speaks and thing[0].low in ("a", "an") and is_name(thing[1:]))
                or singular(head(thing)) in _COUNTABLE | KNOWN["belongings"]
                or head(thing) in KNOWN["belongings"] | KNOWN["ailments"]
            )
            if not lasting or is_vague(thing):
                continue
            if (
                clause.denied and not clause.ceased and thing[0].low in ("any", "a", "an") and len(clause.groups) == 1
            ) or (clause.holds and thing[0].low == "no" and not clause.changed):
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
