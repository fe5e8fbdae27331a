"""The consolidate stage: facts from episodes, and higher-level facts from facts."""

from collections.abc import Sequence
from uuid import UUID

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from remnant_core.derive.batches import to_batches
from remnant_core.derive.forms import Derived, open_consolidator
from remnant_core.derive.intake import Owner, Wanted, find_waiting, load_waiting
from remnant_core.derive.proposals import Proposals
from remnant_core.derive.support import review_support
from remnant_core.errors import Erased
from remnant_core.log.events import FACT_EVENTS, Event, EventType
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job
from remnant_core.work.stages import StageName
from remnant_worker.semantic import SemanticRoutes

_CHANGES_FACTS = FACT_EVENTS | {EventType.ERASED}

# The step reads again without what was erased. Dropping only the refused items would lose a fact
# that the remaining sources still support, and then mark those sources as done.
_again_after_erasure = retry(retry=retry_if_exception_type(Erased), stop=stop_after_attempt(5), reraise=True)


class ConsolidateStage:
    name = StageName.CONSOLIDATE

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._routes = SemanticRoutes(settings)
        self._form = open_consolidator(database, settings)
        self.batch_size = self._form.batch_size

    async def run(self, job: Job, events: Sequence[Event]) -> None:
        # First, since it needs no model: a fact that has lost its support must not outlast an outage of the LLM.
        changed = [item for event in events if event.type in _CHANGES_FACTS for item in event.items]
        if changed:
            await self._review(job, changed)

        items = [item for event in events if event.type not in _CHANGES_FACTS for item in event.items]
        async with self._database.connection() as connection:
            waiting = await find_waiting(connection, job.stream_id, items, Wanted.UNCONSOLIDATED)
        for owner, ids in waiting.items():
            for group in await self._form.plan(owner, ids):
                await self._consolidate(job, owner, group)

        for group in await self._form.plan_summaries(job, changed):
            await self._summarise(job, group)

    async def sweep(self, job: Job) -> None:
        """The API refuses a stale lease, so no stale worker can have left a fact."""

    @_again_after_erasure
    async def _review(self, job: Job, changed: Sequence[UUID]) -> None:
        async with self._database.connection() as connection:
            retractions = await review_support(connection, job.stream_id, changed)
        await self._write(job, Derived(Proposals(retractions=tuple(retractions)), {}))

    @_again_after_erasure
    async def _consolidate(self, job: Job, owner: Owner, ids: Sequence[UUID]) -> None:
        async with self._database.connection() as connection:
            episodes = await load_waiting(connection, owner, ids, Wanted.UNCONSOLIDATED)
        if episodes:
            await self._write(job, await self._form.derive(job, owner, episodes), [e.episode_id for e in episodes])

    @_again_after_erasure
    async def _summarise(self, job: Job, fact_ids: Sequence[UUID]) -> None:
        await self._write(job, await self._form.summarise(job, fact_ids))

    async def _write(self, job: Job, derived: Derived, consolidated: Sequence[UUID] = ()) -> None:
        for batch in to_batches(derived.proposals, derived.sources, consolidated):
            await self._routes.write(job, batch)
