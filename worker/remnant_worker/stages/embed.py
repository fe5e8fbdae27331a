"""The embed stage: episodes and facts become recorded embeddings, and points in the vector store."""

from collections.abc import Sequence
from uuid import UUID

from remnant_core.log.events import Event
from remnant_core.models.embedder import Embedder
from remnant_core.postgres.database import Database
from remnant_core.retrieval.embeddings import recorded_dimensions
from remnant_core.retrieval.indexing import EXTRA, STALE, UNRECORDED, differences, index_items
from remnant_core.stores.vectors import Vectors
from remnant_core.work.jobs import Job
from remnant_core.work.stages import StageName


class EmbedStage:
    name = StageName.EMBED
    batch_size = 64

    def __init__(self, database: Database, embedder: Embedder, vectors: Vectors) -> None:
        self._database = database
        self._embedder = embedder
        self._vectors = vectors
        self._dimensions: int | None = None

    async def prepare(self) -> str:
        """Set the store up. Returns an id that changes when the store is another one, or was wiped."""
        if self._dimensions is None:
            async with self._database.connection() as connection:
                recorded = await recorded_dimensions(connection, self._embedder.name)
            self._dimensions = recorded or await self._embedder.dimensions()
        return await self._vectors.prepare(self._embedder.name, self._dimensions)

    async def run(self, job: Job, events: Sequence[Event]) -> None:
        if ids := {item for event in events for item in event.items}:
            await index_items(self._database, self._embedder, self._vectors, ids)

    async def sweep(self, job: Job) -> None:
        found = await self.differences(job.stream_id)
        if wrong := [item_id for item_id, reason in found if reason in (STALE, EXTRA)]:
            await self._vectors.delete(wrong)
        # What has no embedding yet is waiting its turn or was set aside, and must not get in through a sweep.
        ids = [item_id for item_id, reason in found if reason not in (EXTRA, UNRECORDED)]
        for start in range(0, len(ids), self.batch_size):
            await index_items(self._database, self._embedder, self._vectors, ids[start : start + self.batch_size])

    async def differences(self, stream_id: UUID) -> list[tuple[UUID, str]]:
        return await differences(self._database, self._vectors, self._embedder.name, stream_id)
