"""Events that a stage could not process. They are set aside in view, and tried again ever less often."""

from msgspec import Struct

from remnant_core.log.events import Event
from remnant_core.log.read import to_event
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job

SQL = load_queries(__file__)
_RETRIES_PER_JOB = 10
_LONGEST_WAIT_SECONDS = 6 * 3600


class Outcome(Struct, frozen=True):
    failed: list[tuple[Event, str]] = []
    recovered: list[Event] = []


async def due_letters(database: Database, job: Job) -> list[Event]:
    return [to_event(row) for row in await database.fetch(SQL["due"], job.stream_id, job.stage, _RETRIES_PER_JOB)]


async def record_outcome(connection: Connection, job: Job, outcome: Outcome, settings: Settings) -> None:
    policy = (settings.max_attempts, settings.retry_seconds, _LONGEST_WAIT_SECONDS)
    for event, error in outcome.failed:
        await connection.execute(
            SQL["set_aside"], job.stream_id, job.stage, event.position, event.event_id, error, *policy
        )
    if outcome.recovered:
        await connection.execute(
            SQL["recovered"], job.stream_id, job.stage, [event.position for event in outcome.recovered]
        )
