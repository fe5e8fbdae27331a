"""The parse stage: records each episode's intent, entities, domain, emotion and importance."""

from collections.abc import Sequence

from remnant_core.derive.forms import open_parser
from remnant_core.derive.intake import Wanted, find_waiting, load_waiting
from remnant_core.episodes.marks import record_parses
from remnant_core.log.events import Event
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job
from remnant_core.work.stages import StageName


class ParseStage:
    name = StageName.PARSE

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._parser = open_parser(database, settings)
        self.batch_size = self._parser.batch_size

    async def run(self, job: Job, events: Sequence[Event]) -> None:
        items = [item for event in events for item in event.items]
        async with self._database.connection() as connection:
            waiting = await find_waiting(connection, job.stream_id, items, Wanted.UNPARSED)
        for owner, ids in waiting.items():
            async with self._database.connection() as connection:
                episodes = await load_waiting(connection, owner, ids, Wanted.UNPARSED)
            await record_parses(self._database, job, await self._parser.parse(job, episodes))

    async def sweep(self, job: Job) -> None:
        """Parses are written to Postgres under the lease, so no stale worker can have left any."""
