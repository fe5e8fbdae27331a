"""The link stage: keep the graph's edges in step with the episodes and facts."""

from collections.abc import Sequence
from uuid import UUID

from remnant_core.graph.compare import differences
from remnant_core.graph.link import relink
from remnant_core.log.events import Event
from remnant_core.postgres.database import Database
from remnant_core.stores.graph import Graph
from remnant_core.work.jobs import Job
from remnant_core.work.stages import StageName

_NODES_PER_WRITE = 1000


class LinkStage:
    name = StageName.LINK
    batch_size = 200

    def __init__(self, database: Database, graph: Graph) -> None:
        self._database = database
        self._graph = graph

    async def run(self, job: Job, events: Sequence[Event]) -> None:
        await self._relink(job, {item for event in events for item in event.items})

    async def sweep(self, job: Job) -> None:
        await self._relink(job, (await differences(self._database, self._graph, job.stream_id)).nodes)

    async def _relink(self, job: Job, items: set[UUID]) -> None:
        # One tombstone can name a user's whole history.
        ordered = sorted(items)
        for start in range(0, len(ordered), _NODES_PER_WRITE):
            await relink(self._database, self._graph, job.stream_id, ordered[start : start + _NODES_PER_WRITE])
