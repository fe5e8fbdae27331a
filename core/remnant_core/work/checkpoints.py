"""Claim a stream for a stage, read what is due, and record how far the work got."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from functools import cache
from itertools import chain
from uuid import UUID, uuid4

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import LeaseLost
from remnant_core.log.events import Event
from remnant_core.log.read import to_event
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.dead_letters import Letter, Outcome, blame, due_letters, name_suspect, record_outcome
from remnant_core.work.jobs import Job, hold_lease
from remnant_core.work.stages import READS, StageName
from remnant_core.work.turns import Lane, Turns

SQL = load_queries(__file__)
_LONGEST_WAIT_SECONDS = 20
# The earlier stage ends this wait when it gets further. It runs out only if that stage's worker dies just then.
_WAIT_FOR_EARLIER_STAGES = timedelta(seconds=30)
# One lost worker is an accident. After this many in a row, the stream's events are under suspicion.
_WARY_AFTER_CRASHES = 2
_UNBLOCK = SQL["unblock"].format(limits=SQL["limits"])


@cache
def _claim_query(lanes: int) -> str:
    """A lane takes two parameters. It is searched from the tenant after the last one served, then from the first."""
    searches = [
        SQL["first_due"].format(lane=f"${number}", tenants=f"{side} ${number + 1}")
        for number in range(7, 7 + 2 * lanes, 2)
        for side in (">", "<=")
    ]
    return SQL["claim"].format(searches=", ".join(searches), limits=SQL["limits"])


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
    backfill: bool  # no live event was waiting
    wary: bool  # workers keep dying on this stream
    suspect: int | None  # the position of the event that the last holder was running by itself when it died


class Checkpoints:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._lease_time = timedelta(seconds=settings.lease_seconds)

    async def claim(self, stage: StageName, lanes: Sequence[Lane] = ()) -> Claim | None:
        """From the first of the lanes that has work. By default live work comes first, and any tenant may."""
        lease, settings, lanes = uuid4(), self._settings, lanes or Turns().lanes(backfill=True)
        ripe = (settings.consolidate_after_episodes, timedelta(seconds=settings.consolidate_after_seconds))
        rows = await self._database.fetch(
            _claim_query(len(lanes)), stage, lease, self._lease_time, *ripe, _WARY_AFTER_CRASHES, *chain(*lanes)
        )
        for row in rows:
            job = Job(Tenant(row["tenant_id"], row["salt"]), row["stream_id"], stage, lease)
            spans = (row["live_done"], row["live_limit"]), (row["bulk_done"], row["bulk_limit"])
            return Claim(job, *spans, **{key: row[key] for key in ("sweep", "retries", "backfill", "wary", "suspect")})
        return None

    async def next_batch(self, claim: Claim, size: int) -> Batch:
        """Live events if any are waiting, else bulk ones. An event that has killed a worker is left out."""
        job, done = claim.job, [claim.live[0], claim.bulk[0]]
        start, limit = claim.bulk if claim.backfill else claim.live
        if start >= limit:
            return Batch([], *done)
        rows = await self._database.fetch(
            SQL["events"], job.stream_id, start, limit, claim.backfill, list(READS[job.stage]), size, job.stage
        )
        done[claim.backfill] = rows[-1]["position"] if len(rows) == size else limit
        return Batch([to_event(row) for row in rows], *done)

    async def retries(self, job: Job) -> list[Letter]:
        return await due_letters(self._database, job)

    async def suspect(self, job: Job, event: Event | None) -> None:
        """Say which event is to blame should this worker die now."""
        async with self._database.connection() as connection:
            await name_suspect(connection, job, event)

    async def blame(self, job: Job, position: int) -> None:
        async with self._database.transaction() as connection:
            await blame(connection, job, position, self._settings)

    async def renew(self, job: Job) -> bool:
        return bool(await self._database.fetchval(SQL["renew"], job.stream_id, job.stage, job.lease, self._lease_time))

    async def finish(self, claim: Claim, batch: Batch, outcome: Outcome) -> None:
        job = claim.job
        start, limit = claim.bulk if claim.backfill else claim.live
        blocked = job.stage is StageName.CONSOLIDATE and start >= limit
        pause = _WAIT_FOR_EARLIER_STAGES if blocked else timedelta()
        moved = (job.stream_id, job.stage, batch.live_done, batch.bulk_done, pause, claim.sweep, job.lease)
        if outcome.failed or outcome.recovered:
            async with self._database.transaction() as connection:
                await hold_lease(connection, job)
                await record_outcome(connection, job, outcome, self._settings)
                await connection.execute(SQL["finish"], *moved)
        elif not await self._database.fetchval(SQL["finish"], *moved):
            raise LeaseLost("The lease ran out.")
        # Both sides look after their commit, so that at least one of them sees what the other did.
        if blocked or job.stage in (StageName.EMBED, StageName.PARSE):
            await self._database.execute(_UNBLOCK, job.stream_id)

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
