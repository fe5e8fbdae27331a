"""Count, time and trace a worker's jobs."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from remnant_core.errors import LeaseLost
from remnant_core.log.events import Event
from remnant_core.logs import describe
from remnant_core.monitoring.counters import FAILURES, JOB_SECONDS, JOBS, PROCESSED
from remnant_core.monitoring.tracing import Span, traced, traces_of
from remnant_core.work.dead_letters import Outcome
from remnant_core.work.jobs import Job


@asynccontextmanager
async def watched(job: Job, events: Sequence[Event], outcome: Outcome) -> AsyncIterator[None]:
    """`outcome` is read when the block ends."""
    tenant_id, stage, started = job.tenant.id, job.stage.value, time.perf_counter()
    ids = {"remnant.tenant_id": str(tenant_id), "remnant.stream_id": str(job.stream_id)}
    span = Span(stage, "consumer", {**ids, "remnant.events": len(events)})
    with traced(span, await traces_of([event.event_id for event in events])):
        end = "done"
        try:
            yield
        except BaseException as error:
            end = "lost" if isinstance(error, LeaseLost | asyncio.CancelledError) else "postponed"
            span.error = describe(error)
            raise
        else:
            PROCESSED.add(tenant_id, len(events), stage=stage)
            FAILURES.add(tenant_id, len(outcome.failed), stage=stage)
            span.error = next((error for _, error in outcome.failed), None)
        finally:
            span.attributes["remnant.outcome"] = end
            JOBS.add(tenant_id, stage=stage, outcome=end)
            JOB_SECONDS.observe(tenant_id, time.perf_counter() - started, stage=stage)
