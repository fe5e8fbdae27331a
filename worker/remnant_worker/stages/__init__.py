"""One module a stage. A stage does a batch's work; the runner owns leases, checkpoints and retries."""

from collections.abc import Sequence
from typing import Protocol

from remnant_core.log.events import Event
from remnant_core.work.jobs import Job


class Stage(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def batch_size(self) -> int: ...

    async def run(self, job: Job, events: Sequence[Event]) -> None:
        """Must be idempotent: after a crash the same events come again."""

    async def sweep(self, job: Job) -> None:
        """Make the stage's store match Postgres for the whole stream, undoing what a stale worker wrote late."""
