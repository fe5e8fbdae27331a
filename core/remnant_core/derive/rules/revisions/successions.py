""" "We dumped Kestrel for Osprey", "left York, we're in Hull now": the old value is named beside what follows it."""

from collections.abc import Iterator

from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.frames.home import residence
from remnant_core.derive.rules.frames.identity import naming
from remnant_core.derive.rules.frames.posts import employment
from remnant_core.derive.rules.frames.vocabulary import KNOWN, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import FUNCTION_WORDS
from remnant_core.derive.rules.grammar.phrases import bare, is_name, is_vague, leading_name
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.revisions.said import CUES
from remnant_core.facts.model import FactType

_TRADING = ("replace", "swap", "trade", "dump", "ditch", "drop", "exchange", "rename", "change", "switch", "abandon")
_ARRIVALS = {"lives_in": ("in",), "works_at": ("at", "with")}


def traded(clause: Clause, beliefs: list[Belief]) -> Belief | None:
    """The one known fact whose value the clause gives up for another."""
    old, new = _pair(clause)
    underway = clause.holds and clause.verb.progressive and not clause.dated and clause.subject.sort is Sort.NAME
    if not (clause.news or underway or _is_renamed(clause)) or is_vague(old) or not new or not (named := stems(old)):
        return None
    matches = [
        b
        for b in beliefs
        if named <= b.value and b.kind not in (FactType.CONSTRAINT, FactType.INSTRUCTION, FactType.PREFERENCE)
    ]
    specific = is_name(bare(old)) or (len(old) == 1 and len(new) == 1)
    return (
        matches[0]
        if len(matches) == 1 and specific and not matches[0].claim.predicate.startswith(("name", "pet_"))
        else None
    )


def successor(clause: Clause, beliefs: list[Belief]) -> Iterator[Finding]:
    """A new home or employer, where only the old one's name shows that this is what is meant."""
    who, around = clause.subject, clause.discourse.surroundings
    if not who.animate or around & KNOWN["prospects"]:
        return
    for belief in beliefs:
        predicate = belief.claim.predicate
        if predicate == "goes_by" and _is_renaming(clause, belief):
            yield from naming(who, clause.object, predicate)
        if (
            predicate not in _ARRIVALS
            or not {*belief.value, *lows(belief.tokens[4:-1])}.intersection(around)
            - KNOWN["organisations"]
            - FUNCTION_WORDS
        ):
            continue
        if clause.says("swap", "trade") and traded(clause, [belief]):
            new = leading_name(clause.after("for"))
        elif (
            clause.says("be")
            and clause.holds
            and clause.changed
            and around & CUES["departures"]
            and not around & CUES["journeys"]
        ):
            new = leading_name(clause.after(*_ARRIVALS[predicate]))
        else:
            continue
        owner = clause.discourse.writer if who.speaks else who
        if not stems(new) & belief.value:
            yield from residence(owner, new, moved=True) if predicate == "lives_in" else employment(owner, new)


def _is_renaming(clause: Clause, belief: Belief) -> bool:
    """ "I prefer Samuel now", from someone who went by Sammy."""
    name, known = clause.object, (belief.claim.object or "").lower()
    alike = len(name) == 1 and name[0].capital and name[0].low[:2] == known[:2] and not kind_of(name)
    return alike and clause.says("prefer", "use") and clause.holds and len(clause.groups) == 1


def _is_renamed(clause: Clause) -> bool:
    """ "Falcon is now Kite"."""
    named = is_name(clause.subject_words) and is_name(clause.object) and clause.says("be", "call", "become")
    return named and clause.holds and bool(clause.discourse.surroundings & {"rename", "renamed", "rebranded", "name"})


def _pair(clause: Clause) -> tuple[Tokens, Tokens]:
    if clause.verb.passive and clause.says("rename") and is_name(clause.object):
        return clause.subject_words, clause.object
    if clause.verb.passive:
        return (
            (clause.subject_words, clause.after("by", "with", "to"))
            if clause.says("replace", "supersede", "rename")
            else ((), ())
        )
    if clause.says("replace", "supersede") and clause.subject.sort is Sort.NAME and len(clause.groups) == 1:
        return clause.object, clause.subject_words
    if clause.says(*_TRADING):
        joints = ("to",) if clause.says("rename", "change") else ("with", "for", "in favor of", "in favour of")
        return clause.object or clause.after("in", "out"), clause.after(*joints)
    if _is_renamed(clause):
        return clause.subject_words, clause.object
    if clause.says("take") and clause.has("over") and is_name(clause.subject_words):
        return clause.after("from"), clause.subject_words
    if clause.says("pass", "go", "transfer", "shift") and clause.subject.sort is Sort.THING:
        return clause.after("from"), leading_name(clause.after("to"))
    return (), ()
