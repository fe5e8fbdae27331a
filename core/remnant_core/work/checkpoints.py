"""Claim a stream for a stage, read what is due, and record how far the work got."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID, uuid4

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.log.events import Event
from remnant_core.log.read import to_event
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.dead_letters import Outcome, due_letters, record_outcome
from remnant_core.work.jobs import Job, hold_lease
from remnant_core.work.stages import READS, StageName

SQL = load_queries(__file__)
_LONGEST_WAIT_SECONDS = 20
_WAIT_FOR_EARLIER_STAGES = timedelta(seconds=0.1)


class Batch(Struct, frozen=True):
    events: list[Event]
    live_done: int
    bulk_done: int


class Claim(Struct, frozen=True):
    job: Job
    live: tuple[int, int]  # done, and how far the job may go
    bulk: tuple[int, int]
    sweep: bool
    retries: bool


class Checkpoints:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._lease_time = timedelta(seconds=settings.lease_seconds)

    async def claim(self, stage: StageName) -> Claim | None:
        """Streams with live work come first, then those that have waited longest."""
        lease, settings = uuid4(), self._settings
        quiet = timedelta(seconds=settings.consolidate_after_seconds)
        rows = await self._database.fetch(
            SQL["claim"], stage, lease, self._lease_time, settings.consolidate_after_episodes, quiet
        )
        for row in rows:
            job = Job(Tenant(row["tenant_id"], row["salt"]), row["stream_id"], stage, lease)
            lanes = (row["live_done"], row["live_limit"]), (row["bulk_done"], row["bulk_limit"])
            return Claim(job, *lanes, sweep=row["sweep"], retries=row["retries"])
        return None

    async def next_batch(self, claim: Claim, size: int) -> Batch:
        """Live events if there are any, else bulk ones."""
        job, done = claim.job, [claim.live[0], claim.bulk[0]]
        for bulk, (start, limit) in enumerate((claim.live, claim.bulk)):
            if start < limit:
                rows = await self._database.fetch(
                    SQL["events"], job.stream_id, start, limit, bool(bulk), list(READS[job.stage]), size
                )
                done[bulk] = rows[-1]["position"] if len(rows) == size else limit
                return Batch([to_event(row) for row in rows], *done)
        return Batch([], *done)

    async def retries(self, job: Job) -> list[Event]:
        return await due_letters(self._database, job)

    async def renew(self, job: Job) -> bool:
        return bool(await self._database.fetchval(SQL["renew"], job.stream_id, job.stage, job.lease, self._lease_time))

    async def finish(self, claim: Claim, batch: Batch, outcome: Outcome) -> None:
        job = claim.job
        blocked = (batch.live_done, batch.bulk_done) == (claim.live[0], claim.bulk[0])
        pause = _WAIT_FOR_EARLIER_STAGES if blocked else timedelta()
        async with self._database.transaction() as connection:
            await hold_lease(connection, job)
            await record_outcome(connection, job, outcome, self._settings)
            await connection.execute(
                SQL["finish"], job.stream_id, job.stage, batch.live_done, batch.bulk_done, pause, claim.sweep
            )

    async def postpone(self, job: Job, error: str) -> None:
        """An outage: the same work is due again later, however often it has failed."""
        wait = (self._settings.retry_seconds, _LONGEST_WAIT_SECONDS)
        await self._database.execute(SQL["postpone"], job.stream_id, job.stage, job.lease, error, *wait)

    async def release(self, job: Job) -> None:
        """Give up a job that may have written to a store without moving its checkpoint."""
        await self._database.execute(SQL["release"], job.stream_id, job.stage, job.lease)

    async def mark_due(self) -> None:
        """Put idle streams with a retry or a sweep coming up back among the pending ones."""
        await self._database.execute(SQL["mark_due"])


async def request_consolidation(connection: Connection, stream_ids: Collection[UUID]) -> None:
    if stream_ids:
        await connection.execute(SQL["request"], list(stream_ids))


async def rewind(connection: Connection, stage: StageName | str, stream_ids: Collection[UUID] | None = None) -> None:
    """Have a stage do these streams, or all, again from the start. A running job loses its lease."""
    await connection.execute(SQL["rewind"], stage, None if stream_ids is None else list(stream_ids))


async def fence(connection: Connection, stream_id: UUID, stage: StageName) -> None:
    await connection.execute(SQL["fence"], stream_id, stage)
