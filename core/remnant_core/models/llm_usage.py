"""Count what the LLM cost, and how many of its proposals failed the checks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec import Struct
from msgspec.structs import astuple

from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.jobs import Job

SQL = load_queries(__file__)


class Usage(Struct):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    rejected: int = 0


@asynccontextmanager
async def metered(database: Database, job: Job, model: str) -> AsyncIterator[Usage]:
    """Recorded however the block ends, and outside the lease: work that is thrown away was still paid for."""
    usage = Usage()
    try:
        yield usage
    finally:
        if usage.calls:
            await database.execute(SQL["add"], job.tenant.id, job.stream_id, job.stage, model, *astuple(usage))
