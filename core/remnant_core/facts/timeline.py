"""Lay one slot's assertions and retractions out in time. Pure: the order of writing counts only to break ties."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from remnant_core.facts.model import Authority, Cardinality, FactType
from remnant_core.facts.statements import Assertion, Retraction, Statement


class Run(Struct, eq=False):
    """An unbroken stretch in which a slot held one value: one fact."""

    assertions: list[Statement[Assertion]]  # by valid_from
    start: datetime
    value_id: UUID
    single: bool = False
    operator: bool = False
    stated_until: datetime | None = None
    expires_at: datetime | None = None
    closed_at: datetime | None = None
    successor: UUID | None = None  # an assertion, perhaps of another slot
    retraction: Statement[Retraction] | None = None
    blocked_by: "list[Run]" = []  # the operator's facts that keep it in review

    @classmethod
    def of(cls, assertion: Statement[Assertion]) -> "Run":
        run = cls([], assertion.body.valid_from, assertion.body.value_id)
        run.add(assertion)
        return run

    def add(self, assertion: Statement[Assertion]) -> None:
        body = assertion.body
        self.assertions.append(assertion)
        self.single |= body.cardinality is Cardinality.ONE
        if body.authority is Authority.OPERATOR and not self.operator:
            self.operator, self.stated_until, self.expires_at = True, None, None  # only an operator's dates bind it
        if body.authority is Authority.OPERATOR or not self.operator:
            self.stated_until = body.valid_until or self.stated_until
            self.expires_at = body.expires_at or self.expires_at

    def lapsed(self, moment: datetime) -> bool:
        return any(end is not None and end <= moment for end in (self.stated_until, self.expires_at))


class Reason(StrEnum):
    SAME_TIME = "same_time"
    OPERATOR = "operator"
    CONTRADICTS = "contradicts"


class Dispute(Struct, frozen=True):
    reason: Reason
    standing: Run
    rival: UUID | None  # an assertion; None where a bare retraction was resisted
    cause: Statement[Assertion] | Statement[Retraction]


class Timeline:
    def __init__(self, assertions: list[Statement[Assertion]], retractions: list[Statement[Retraction]]) -> None:
        self.runs: list[Run] = []
        self.disputes: list[Dispute] = []
        self._open: dict[UUID, Run] = {}
        self._review: dict[UUID, Run] = {}
        self._run_of: dict[UUID, Run] = {}
        self._last_single: Run | None = None

        voided = _voided(assertions, retractions)
        # A retraction that names its target comes first at its moment, so that what replaces the target meets no rival.
        steps: list[tuple[datetime, bool, int, Statement[Assertion] | Statement[Retraction]]] = [
            *((a.body.valid_from, True, a.position, a) for a in assertions if a.id not in voided),
            *((r.body.at, not r.body.targets, r.position, r) for r in retractions),
        ]
        by_id = {a.id: a for a in assertions}
        ending = {r.id: r for r in retractions}
        for *_, step in sorted(steps, key=lambda step: step[:3]):
            if step.id in by_id:
                self._assert(by_id[step.id])
            else:
                self._retract(ending[step.id])
        for assertion in sorted((by_id[key] for key in voided), key=lambda a: (a.body.valid_from, a.position)):
            self._void(assertion, voided[assertion.id])
        # Once a later statement has ended the fact that stood, time has settled the matter.
        self.disputes = [dispute for dispute in self.disputes if dispute.standing.closed_at is None]

    def _assert(self, assertion: Statement[Assertion]) -> None:
        body, moment = assertion.body, assertion.body.valid_from
        if Run.of(assertion).lapsed(moment):
            self._extend({}, assertion)  # over before it began, so it displaces nothing
            return
        for runs in (self._open, self._review):
            if (same := runs.get(body.value_id)) and same.lapsed(moment):
                del runs[body.value_id]
        rivals = self._rivals(body)
        guards = [] if body.authority is Authority.OPERATOR else [rival for rival in rivals if rival.operator]
        if guards and body.value_id not in self._open:
            run = self._extend(self._review, assertion)
            if not run.blocked_by:
                run.blocked_by = guards
                self.disputes += [Dispute(Reason.OPERATOR, guard, assertion.id, assertion) for guard in guards]
            return
        run = self._extend(self._open, assertion)
        for rival in rivals:
            if rival in guards:
                continue
            if body.fact_type is FactType.CORRECTION:
                # What is corrected was never true, and the correction takes over its time.
                run.start = min(run.start, rival.start)
                self._close(rival, rival.start, assertion.id)
                continue
            if (last := rival.assertions[-1]).body.valid_from == moment:
                self.disputes.append(Dispute(Reason.SAME_TIME, run, last.id, assertion))
            self._close(rival, moment, assertion.id)
        if run.single:
            for waiting in list(self._review.values()):
                if all(guard.lapsed(moment) for guard in waiting.blocked_by):
                    self._close(waiting, waiting.start, assertion.id)
            if (before := self._last_single) and before is not run and before.successor is None:
                before.successor = assertion.id
            self._last_single = run

    def _rivals(self, body: Assertion) -> list[Run]:
        if body.cardinality is Cardinality.ONE:
            candidates = list(self._open.values())
        else:
            last = self._last_single
            candidates = [last] if last is not None and self._open.get(last.value_id) is last else []
        return [run for run in candidates if run.value_id != body.value_id and not run.lapsed(body.valid_from)]

    def _extend(self, runs: dict[UUID, Run], assertion: Statement[Assertion]) -> Run:
        if run := runs.get(assertion.body.value_id):
            run.add(assertion)
        else:
            run = runs[assertion.body.value_id] = Run.of(assertion)
            self.runs.append(run)
        self._run_of[assertion.id] = run
        return run

    def _retract(self, retraction: Statement[Retraction]) -> None:
        body = retraction.body
        if body.targets:
            meant = list(dict.fromkeys(self._run_of[target] for target in body.targets if target in self._run_of))
        elif body.value_id is not None:
            meant = [runs[body.value_id] for runs in (self._open, self._review) if body.value_id in runs]
        else:
            meant = [*self._open.values(), *self._review.values()]
        for run in meant:
            if run.closed_at is not None or run.lapsed(body.at):
                continue
            if run.operator and body.authority is not Authority.OPERATOR:
                self.disputes.append(Dispute(Reason.OPERATOR, run, body.by, retraction))
            else:
                run.retraction = retraction
                self._close(run, body.at, body.by)

    def _close(self, run: Run, moment: datetime, successor: UUID | None) -> None:
        run.closed_at, run.successor = moment, successor
        for runs in (self._open, self._review):
            if runs.get(run.value_id) is run:
                del runs[run.value_id]
        for waiting in [waiting for waiting in self._review.values() if run in waiting.blocked_by]:
            self._close(waiting, waiting.start, successor)
        if run.blocked_by:
            run.closed_at = run.start  # it was never believed
            self.disputes = [dispute for dispute in self.disputes if dispute.rival != run.assertions[0].id]

    def _void(self, assertion: Statement[Assertion], retraction: Statement[Retraction]) -> None:
        """It stays with the fact that it belonged to, which is given no time on its account."""
        run = next((self._run_of[target] for target in retraction.body.targets if target in self._run_of), None)
        if run is None:
            run = Run.of(assertion)
            run.closed_at, run.successor, run.retraction = run.start, retraction.body.by, retraction
            self.runs.append(run)
        else:
            run.assertions.append(assertion)
        self._run_of[assertion.id] = run


def _voided(
    assertions: list[Statement[Assertion]], retractions: list[Statement[Retraction]]
) -> dict[UUID, Statement[Retraction]]:
    """Assertions that a retraction names and ends before they begin. They displace nothing."""
    by_id = {a.id: a.body for a in assertions}
    voided: dict[UUID, Statement[Retraction]] = {}
    for retraction in retractions:
        targets = {key: by_id[key] for key in retraction.body.targets if key in by_id}
        resists = any(body.authority is Authority.OPERATOR for body in targets.values())
        if retraction.body.authority is Authority.OPERATOR or not resists:
            for key, body in targets.items():
                if body.valid_from >= retraction.body.at:
                    voided.setdefault(key, retraction)
    return voided
