"""Fold one slot's statements into facts and conflicts. Pure, and versioned: a change of outcome raises VERSION."""

from collections import defaultdict
from collections.abc import Set
from datetime import datetime
from uuid import UUID, uuid5

from msgspec import Struct
from msgspec.structs import asdict, replace

from remnant_core.facts.model import Authority, Cardinality, Conflict, Fact, RelationType, Status
from remnant_core.facts.statements import (
    Action,
    Assertion,
    Body,
    KeptId,
    Mark,
    Resolution,
    Retraction,
    Statement,
    Withdrawal,
    of_kind,
)
from remnant_core.facts.timeline import Dispute, Reason, Run, Timeline

VERSION = 1
# An id whose own assertion is gone -> the assertion that carries it now, and when the id was given.
_Heirs = dict[UUID, tuple[UUID, datetime]]


class Folded(Struct, frozen=True):
    """A fact, with the status that it will have once every date in it has come. See `validity.as_read`."""

    fact: Fact
    wording_id: UUID
    assertions: list[Statement[Assertion]]
    retraction: Statement[Retraction] | None

    @property
    def value_id(self) -> UUID:
        return self.assertions[0].body.value_id


class Slot(Struct, frozen=True):
    facts: dict[UUID, Folded]
    fact_of: dict[UUID, UUID]  # every id that an assertion or a fact has had -> the fact it belongs to now
    conflicts: list[Conflict]

    def find(self, any_id: UUID) -> Folded | None:
        return self.facts[self.fact_of[any_id]] if any_id in self.fact_of else None


def fold(statements: list[Statement[Body]], gone: Set[UUID] = frozenset()) -> Slot:
    """`gone` holds the ids of erased episodes and facts that the statements may still refer to."""
    statements = _in_recorded_order(statements)
    withdrawn = {key for withdrawal in of_kind(statements, Withdrawal) for key in withdrawal.body.statements}
    standing = sorted((s for s in statements if s.id not in withdrawn), key=lambda s: s.position)
    assertions, kept = of_kind(standing, Assertion), of_kind(standing, KeptId)
    twins = _twins([a for a in of_kind(statements, Assertion) if a.id in withdrawn], assertions)
    retractions = [_aimed_at_twins(retraction, twins) for retraction in of_kind(standing, Retraction)]
    timeline = Timeline(assertions, retractions)
    # An id that is kept outright goes with its carrier, whatever was derived afresh.
    names, fact_of = _name(timeline.runs, twins | {k.body.fact_id: (k.body.carrier, k.body.created_at) for k in kept})

    marks = defaultdict[UUID | None, list[Statement[Mark]]](list)
    for mark in of_kind(standing, Mark):
        marks[fact_of.get(mark.body.fact_id)].append(mark)
    earlier = defaultdict[UUID | None, list[Run]](list)
    for run in timeline.runs:
        if run.successor is not None:
            earlier[fact_of.get(run.successor)].append(run)

    facts: dict[UUID, Folded] = {}
    for run in sorted(timeline.runs, key=lambda run: run.closed_at != run.start):
        fact_id, created_at = names[run]
        replaced = [names[before][0] for before in earlier[fact_id] if before is not run]
        successor = None if run.successor is None else fact_of.get(run.successor, run.successor)
        version = 1 + max([facts[key].fact.version if key in facts else 1 for key in replaced], default=0)
        lineage = _Lineage(fact_id, created_at, replaced, None if successor == fact_id else successor, version)
        facts[fact_id] = _describe(run, lineage, marks[fact_id], gone)

    resolved = {
        resolution.body.conflict.conflict_id: resolution.body.conflict for resolution in of_kind(standing, Resolution)
    }
    # An import into another tenant changes the ids that a conflict's own id is made from.
    settled = {(conflict.reason, conflict.semantic_ids, conflict.created_at) for conflict in resolved.values()}
    conflicts: dict[tuple[UUID, ...], Conflict] = {}
    for dispute in (*timeline.disputes, *_contradictions(timeline.runs, gone)):
        conflict = _conflict(dispute, names[dispute.standing][0], fact_of)
        statuses = {facts[key].fact.status for key in conflict.semantic_ids if key in facts}
        # Archiving either side sets the matter aside, unless the other would be left in review with no way out.
        moot = (Status.ARCHIVED in statuses and Status.REVIEW not in statuses) or conflict.conflict_id in resolved
        moot = moot or (conflict.reason, conflict.semantic_ids, conflict.created_at) in settled
        if not moot and len({*conflict.semantic_ids}) == len(conflict.semantic_ids):
            conflicts.setdefault(conflict.semantic_ids, conflict)
    return Slot(facts, fact_of, [*conflicts.values(), *resolved.values()])


def _in_recorded_order(statements: list[Statement[Body]]) -> list[Statement[Body]]:
    """An import can append older statements after newer ones. They trade positions, so that the newer win ties."""
    ordered = sorted(statements, key=lambda s: (s.recorded_at, s.position))
    positions = sorted(s.position for s in statements)
    return [s if s.position == n else replace(s, position=n) for s, n in zip(ordered, positions, strict=True)]


def _twins(withdrawn: list[Statement[Assertion]], standing: list[Statement[Assertion]]) -> _Heirs:
    """What is derived afresh just as before inherits the old id, and with it whatever callers decided about it."""
    if not withdrawn:
        return {}
    derived = {(a.body.value_id, a.body.sources): a.id for a in standing if a.body.authority is Authority.DERIVED}
    return {
        a.id: (derived[key], a.recorded_at) for a in withdrawn if (key := (a.body.value_id, a.body.sources)) in derived
    }


def _aimed_at_twins(retraction: Statement[Retraction], twins: _Heirs) -> Statement[Retraction]:
    targets = tuple(twins[key][0] if key in twins else key for key in retraction.body.targets)
    return replace(retraction, body=replace(retraction.body, targets=targets))


def _name(runs: list[Run], heirs: _Heirs) -> tuple[dict[Run, tuple[UUID, datetime]], dict[UUID, UUID]]:
    """A fact takes the oldest id among its assertions, so a repeat or a backfill never renames it."""
    carried = defaultdict[UUID, list[tuple[datetime, UUID]]](list)
    for old_id, (carrier, created_at) in heirs.items():
        carried[carrier].append((created_at, old_id))
    names = {}
    fact_of: dict[UUID, UUID] = {}
    for run in runs:
        ids = [entry for a in run.assertions for entry in ((a.recorded_at, a.id), *carried.get(a.id, ()))]
        created_at, fact_id = min(ids)
        names[run] = fact_id, created_at
        fact_of |= {key: fact_id for _, key in ids}
    return names, fact_of


class _Lineage(Struct, frozen=True):
    fact_id: UUID
    created_at: datetime
    replaced: list[UUID]
    successor: UUID | None
    version: int


def _describe(run: Run, lineage: _Lineage, marks: list[Statement[Mark]], gone: Set[UUID]) -> Folded:
    ranks = list(Authority)
    wording = max(run.assertions, key=lambda a: (ranks.index(a.body.authority), a.body.valid_from, a.position))
    shown, bodies = wording.body, [a.body for a in run.assertions]
    sources = tuple(dict.fromkeys(key for body in bodies for key in body.sources if key not in gone))
    stated = (key for body in bodies for key in body.supersedes if key not in gone)
    ends = [end for end in (run.stated_until, run.closed_at) if end is not None]
    fact = Fact(
        **asdict(shown.filed.address),
        semantic_id=lineage.fact_id,
        scope=shown.filed.scope,
        fact=shown.fact,
        subject=shown.subject,
        predicate=shown.predicate,
        object=shown.object,
        cardinality=Cardinality.ONE if run.single else Cardinality.MANY,
        fact_type=shown.fact_type,
        valid_from=run.start,
        valid_until=min(ends, default=None),
        expires_at=run.expires_at,
        source_episode_ids=sources,
        supersedes=tuple(key for key in dict.fromkeys((*lineage.replaced, *stated)) if key != lineage.fact_id),
        superseded_by=lineage.successor,
        relations=tuple(dict.fromkeys(r for body in bodies for r in body.relations if r.semantic_id not in gone)),
        confidence=max(body.confidence for body in bodies),
        importance=max(body.importance for body in bodies),
        domain=shown.domain,
        metadata={
            key: value for body in bodies if body.authority is shown.authority for key, value in body.metadata.items()
        },
        idempotency_key=shown.idempotency_key,
        authority=shown.authority,
        status=_status(run, marks),
        active=False,
        version=max(lineage.version, 1 + max(body.follows_version for body in bodies)),
        evidence_count=len(sources) + sum(not body.sources for body in bodies),
        created_at=lineage.created_at,
        reinforced_at=max(
            [body.valid_from for body in bodies]
            + [m.body.at or m.recorded_at for m in marks if m.body.action is Action.REINFORCE]
        ),
    )
    return Folded(fact, wording.id, run.assertions, run.retraction)


def _status(run: Run, marks: list[Statement[Mark]]) -> Status:
    last = next((mark for mark in reversed(marks) if mark.body.action is not Action.REINFORCE), None)
    if last is not None and last.body.action is Action.ARCHIVE:
        # Saying it again brings it back, but a worker's reading of older episodes does not.
        news = [a.body for a in run.assertions if a.position > last.position]
        news = [body for body in news if body.authority is Authority.OPERATOR or not run.operator]
        if not any(body.authority is not Authority.DERIVED or body.valid_from > last.recorded_at for body in news):
            return Status.ARCHIVED
    if run.closed_at is not None or run.successor is not None:
        return Status.SUPERSEDED
    return Status.REVIEW if run.blocked_by else Status.ACTIVE


def _contradictions(runs: list[Run], gone: Set[UUID]) -> list[Dispute]:
    return [
        Dispute(Reason.CONTRADICTS, run, relation.semantic_id, assertion)
        for run in runs
        if run.closed_at is None
        for assertion in run.assertions
        for relation in assertion.body.relations
        if relation.type is RelationType.CONTRADICTS and relation.semantic_id not in gone
    ]


def _conflict(dispute: Dispute, standing_id: UUID, fact_of: dict[UUID, UUID]) -> Conflict:
    rivals = () if dispute.rival is None else (fact_of.get(dispute.rival, dispute.rival),)
    return Conflict(
        conflict_id=uuid5(dispute.cause.id, f"{standing_id} {dispute.rival}"),
        reason=dispute.reason.value,
        semantic_ids=(standing_id, *rivals),
        status="open",
        winner_id=None,
        created_at=dispute.cause.recorded_at,
    )
