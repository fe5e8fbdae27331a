"""Contact details given as a way to be reached."""

import re
from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.tokens import lows
from remnant_core.derive.rules.grammar.wording import sentence


def contact(clause: Clause) -> Iterator[Finding]:
    """ "You can reach me at ...", "email me on ..."."""
    value = clause.after("at", "on")
    if not value or not clause.says("reach", "email", "text", "call", "contact") or clause.verb.negated:
        return
    if lows(clause.object) != ["me"] and not (clause.verb.passive and clause.subject.speaks):
        return
    slot = "email" if "@" in value[0].low[1:] else "phone" if sum(char.isdigit() for char in value[0].low) >= 7 else ""
    if slot:
        who = clause.discourse.writer
        text = sentence(f"{who.label}'s", "email" if slot == "email" else "phone number", "is", value[0].text)
        key = value[0].text if slot == "email" else re.sub(r"[ ,()-]", "", value[0].text)
        yield stated(who, slot, key, text, one=not clause.additional, importance=0.7)
