"""What has happened to someone, with its date."""

from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import head, is_vacuous, is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.wording import retell, standalone
from remnant_core.facts.model import FactType


def events(clause: Clause) -> Iterator[Finding]:
    who, date, rest = clause.subject, clause.date, standalone(clause)
    if not who.animate or not clause.happened or clause.verb.lemma in KNOWN["idle"] - {"get", "have", "see", "try"}:
        return
    thing = clause.object or next((words for _, words in clause.groups if words and not words[0].dates), [])
    content = [token for token in rest if token.plain]
    if not content or is_vague([token for token in thing if token.low not in ("my", "our")]) or thing[-1] not in rest:
        return
    if is_vacuous(thing) or (
        clause.says("have") and head(thing) in KNOWN["spans"] | {"night", "weekend", "morning", "evening"}
    ):
        return
    if len(rest) < len(clause.rest) and not any(token.capital for token in content) and len(content) < 3:
        return  # what mattered was in the part that cannot stand alone
    if date is None and (clause.verb.lemma not in KNOWN["milestones"] or clause.implied or who.sort is Sort.NAME):
        return
    if date is not None and date.since > clause.said_at:
        return
    value = " ".join([*(token.low for token in content), *([date.label] if date else [])])
    yield stated(who, clause.verb_words[-1].low, value, retell(clause), FactType.EVENT, importance=0.5)
