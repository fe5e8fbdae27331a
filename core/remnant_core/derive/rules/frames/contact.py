"""Contact details given as a way to be reached."""

import re
from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import head
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.wording import sentence


def contact(clause: Clause) -> Iterator[Finding]:
    """ "You can reach me at ...", "email me on ..."."""
    value = clause.after("at", "on")
    told = clause.imperative and clause.says("use") and (clause.changed or head(clause.after("for")) in ("email", "me"))
    if (
        told
        and len(clause.object) == 1
        and not clause.verb.negated
        and (head(clause.after("for")) in ("", "email", "me"))
    ):
        yield from _reached_at(clause, clause.object)
    if not value or not clause.says("reach", "email", "text", "call", "contact") or clause.verb.negated:
        return
    if lows(clause.object) != ["me"] and not (clause.verb.passive and clause.subject.speaks):
        return
    yield from _reached_at(clause, value)


def _reached_at(clause: Clause, value: Tokens) -> Iterator[Finding]:
    slot = "email" if "@" in value[0].low[1:] else "phone" if sum(char.isdigit() for char in value[0].low) >= 7 else ""
    if slot:
        who = clause.discourse.writer
        text = sentence(f"{who.label}'s", "email" if slot == "email" else "phone number", "is", value[0].text)
        key = value[0].text if slot == "email" else re.sub(r"[ ,()-]", "", value[0].text)
        yield stated(who, slot, key, text, one=not clause.additional, importance=0.7)
