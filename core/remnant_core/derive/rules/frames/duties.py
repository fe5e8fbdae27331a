"""Who is in charge of what: "Raj leads the data team", "Mo has taken over billing", "search is owned by Ida"."""

from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.vocabulary import KNOWN, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import canonical, head, is_name, is_vague
from remnant_core.derive.rules.grammar.tokens import Tokens, lows, spell
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence
from remnant_core.facts.model import FactType

_IN_CHARGE = ("owner", "lead", "maintainer", "manager", "pm", "contact")


def duties(clause: Clause) -> Finding | None:
    holder, thing = _duty(clause)
    is_team = len(holder) == 3 and lows(holder)[::2] == ["the", "team"]
    if not (is_name(holder) or is_team) or kind_of(holder) or is_vague(thing):
        return None
    name = spell(holder) if not is_team else f"the {spell(holder[1:])}"
    text = retell(clause) if clause.holds else sentence(name, "is responsible for", phrase(thing))
    slot = f"owner of {canonical(thing).lower()}"
    if clause.says("review", "approve"):
        slot = f"reviewer of {canonical(thing).lower()}"
    return stated(clause.discourse.group, slot, name, text, FactType.RELATIONSHIP, one=not clause.additional)


def _duty(clause: Clause) -> tuple[Tokens, Tokens]:
    subject, words = clause.subject_words, lows(clause.rest)
    if clause.holds and clause.verb.lemma in KNOWN["overseeing"]:
        if clause.verb.passive:
            return (clause.after("by"), subject) if clause.says("own", "lead", "maintain", "oversee") else ((), ())
        return subject, clause.object if words[:1] in (["the"], ["our"]) else ()
    if clause.holds and clause.says("be") and words[:3] == ["in", "charge", "of"]:
        return subject, clause.groups[1][1][2:]
    if clause.holds and clause.says("be") and words[:1] == ["the"] and head(clause.object) in _IN_CHARGE:
        return subject, clause.after("for", "on")
    if clause.holds and clause.says("be") and words[:2] == ["responsible", "for"]:
        return subject, clause.after("for")
    if clause.says("take") and clause.particle == "over" and (clause.news or clause.holds) and not clause.has("as"):
        return subject, clause.after("over")
    if clause.news and clause.says("hand") and clause.object:
        return clause.after("to"), clause.object if clause.has("over", "off") else ()
    return (), ()
