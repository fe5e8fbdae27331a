""" "Emojis are fine now", "no need to ask first": a standing instruction is lifted."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.beliefs import Belief, stems
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.tokens import lows
from remnant_core.derive.rules.revisions.partings import ENDING_CUES


def lifted(clause: Clause, instructions: list[Belief]) -> Iterator[Claim]:
    """Leave to do a thing lifts a ban on it, and leave to omit it lifts an order."""
    allowed, waived = _allows(clause), _waives(clause)
    if not instructions or not (allowed or waived) or clause.passing:
        return
    quoted = (
        clause.following if _forgets(clause) and lows(clause.rest) == ["what"] else ()
    )  # "forget what I said about"
    named = stems([*clause.subject_words, *clause.rest, *clause.verb_words[-1:], *quoted]) - ENDING_CUES["permission"]
    matches = []
    for belief in instructions:
        banned = belief.claim.predicate == "forbids"
        topic = belief.worded - ENDING_CUES["permission"]
        shared = named & topic
        if (
            (allowed if banned else waived)
            and shared
            and (named <= topic or (len(shared) > 1 and 2 * len(shared) >= len(named | topic)))
        ):
            matches.append(belief)
    if len(matches) == 1:
        yield matches[0].claim


def _forgets(clause: Clause) -> bool:
    return clause.imperative and not clause.verb.negated and clause.says("forget", "ignore", "scrap", "disregard")


def _allows(clause: Clause) -> bool:
    verb = clause.verb
    permitted = clause.words & {"fine", "ok", "okay", "allowed", "welcome", "free"} or (
        verb.modal in ("can", "may") and lows(clause.subject_words) == ["you"]
    )
    return _forgets(clause) or bool(
        permitted
        and not verb.negated
        and (clause.changed or bool(clause.words & {"again", "actually"}) or "actually" in lows(clause.sentence))
    )


def _waives(clause: Clause) -> bool:
    verb = clause.verb
    about_us = clause.says("need", "have", "bother", "want") or (clause.subject.speaks and not verb.modal)
    needless = verb.negated and about_us and not clause.imperative and (clause.changed or "no longer" in clause.words)
    dropped = (
        (clause.imperative or verb.modal == "can") and not verb.negated and clause.says("drop", "skip", "stop", "leave")
    )
    forbidden = clause.imperative and verb.negated and (clause.changed or clause.says("bother"))
    unasked = clause.imperative and clause.changed and clause.has("without")
    return _forgets(clause) or unasked or needless or dropped or forbidden or "no need" in " ".join(lows(clause.tokens))
