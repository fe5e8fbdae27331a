"""Events that a stage could not process. They are set aside in view, and tried again ever less often."""

from msgspec import Struct

from remnant_core.errors import LeaseLost
from remnant_core.log.events import Event
from remnant_core.log.read import to_event
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job

SQL = load_queries(__file__)
_RETRIES_PER_JOB = 10
_LONGEST_WAIT_SECONDS = 6 * 3600
_DIED = "A worker died or froze while it ran this event. See its log and its memory limit, then retry the dead letter."


class Letter(Struct, frozen=True):
    event: Event
    fatal: bool  # its last try ended with the worker's death


class Outcome(Struct, frozen=True):
    failed: list[tuple[Event, str]] = []
    recovered: list[Event] = []


async def due_letters(database: Database, job: Job) -> list[Letter]:
    rows = await database.fetch(SQL["due"], job.stream_id, job.stage, _RETRIES_PER_JOB)
    return [Letter(to_event(row), row["fatal"]) for row in rows]


async def record_outcome(connection: Connection, job: Job, outcome: Outcome, settings: Settings) -> None:
    for event, error in outcome.failed:
        await _set_aside(connection, job, event.position, error, settings, fatal=False)
    if outcome.recovered:
        await connection.execute(
            SQL["recovered"], job.stream_id, job.stage, [event.position for event in outcome.recovered]
        )


async def name_suspect(connection: Connection, job: Job, event: Event | None) -> None:
    if not await connection.fetchval(SQL["suspect"], job.stream_id, job.stage, job.lease, event and event.position):
        raise LeaseLost("The lease ran out.")


async def blame(connection: Connection, job: Job, position: int, settings: Settings) -> None:
    """Count a worker's death against an event. Past the retry limit it is tried only on request."""
    await name_suspect(connection, job, None)
    await _set_aside(connection, job, position, _DIED, settings, fatal=True)


async def _set_aside(
    connection: Connection, job: Job, position: int, error: str, settings: Settings, *, fatal: bool
) -> None:
    policy = (settings.max_attempts, settings.retry_seconds, _LONGEST_WAIT_SECONDS)
    await connection.execute(SQL["set_aside"], job.stream_id, job.stage, position, error, fatal, *policy)
