"""A new value, told in other words than the old: which known fact, if any, a clause replaces.

A long history holds many facts that share a word with any sentence. So the clause must say little else than what the
known fact is about, and must name most of that.
"""

import re

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.beliefs import Belief
from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.revisions.quantities import new_figure, new_frequency, restated_figure
from remnant_core.derive.rules.revisions.rivals import (
    new_choice,
    new_detail,
    new_holder,
    new_name,
    new_possession,
    new_tool,
)
from remnant_core.derive.rules.revisions.said import is_another, said_by
from remnant_core.derive.rules.revisions.sequels import continued

_MEASURES = (new_figure, new_frequency, new_name, new_tool, new_holder, new_possession, new_choice, new_detail)
_OWN_FRAMES = ("lives_in", "works_at", "also_works_at", "role", "name", "allergic_to", "dislikes", "not_", "forbids")


def superseded(clause: Clause, findings: list[Finding], beliefs: list[Belief]) -> Belief | None:
    """The one known fact that the clause gives a new value to. With two as likely, neither."""
    if older := _other_version(findings, beliefs):
        return older
    if clause.changed and not clause.additional and (older := _other_target(findings, beliefs)):
        return older
    open_to_it = [
        belief
        for belief in beliefs
        if not belief.claim.predicate.startswith(_OWN_FRAMES) and not is_another(clause, belief)
    ]
    if (said := said_by(clause)) is None:
        return continued(clause, open_to_it) if clause.imperative else None
    slots = {(f.claim.subject, f.claim.predicate) for f in findings if f.claim and f.one}
    if any((belief.claim.subject, belief.claim.predicate) in slots for belief in beliefs):
        return None  # the slot settles it
    shortened = [belief for belief in beliefs if any(belief.claim.predicate.endswith(f" {slot}") for _, slot in slots)]
    if shortened and said.changes:  # "The username is now ..." takes up the one username known.
        return shortened[0] if len(shortened) == 1 else None
    measures = _MEASURES if said.changes else (restated_figure,)
    scores = [(max(measure(said, belief) for measure in measures), belief) for belief in open_to_it]
    best = sorted((pair for pair in scores if pair[0]), key=lambda pair: -pair[0])[:2]
    if not best:
        return continued(clause, open_to_it)
    return best[0][1] if len(best) == 1 or best[0][0] > best[1][0] else None


def _other_version(findings: list[Finding], beliefs: list[Belief]) -> Belief | None:
    """Whoever is on React 18 is no longer on React 17."""

    def product(claim: Claim | None) -> tuple[str, ...]:
        versioned = (
            claim
            and claim.predicate.startswith(("uses", "targets", "requires"))
            and re.fullmatch(r"(.+) v?[\d.]+", claim.object or "")
        )
        return (claim.subject.partition("'s ")[0], versioned[1].lower()) if claim and versioned else ()

    products = {product(finding.claim) for finding in findings} - {()}
    return next((belief for belief in beliefs if product(belief.claim) in products), None) if products else None


def _other_target(findings: list[Finding], beliefs: list[Belief]) -> Belief | None:
    """ "I'm now planning to retire at 65": the same goal, with another figure."""

    def aim(claim: Claim) -> str:
        return re.sub(r"\S*\d\S*", "#", claim.object or "") if claim.predicate == "goal" else ""

    aims = {aim(finding.claim) for finding in findings if finding.claim}
    return next((belief for belief in beliefs if "#" in aim(belief.claim) and aim(belief.claim) in aims), None)
