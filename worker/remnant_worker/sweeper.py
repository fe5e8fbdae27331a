"""What a worker does by the clock. With Redis down or flushed, this alone finds all the work."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta

import structlog

from remnant_core.erasure.targets import erase_expired
from remnant_core.logs import describe
from remnant_core.postgres.database import Database

log = structlog.get_logger()
SWEEP = timedelta(seconds=0.5)
_RETENTION_CHECK = timedelta(minutes=10)


async def every(period: timedelta, chore: Callable[[], Awaitable[object]], name: str) -> None:
    """Until it is cancelled. A failure is logged when it begins, not each time."""
    last_error = None
    while True:
        try:
            await chore()
            last_error = None
        except Exception as error:
            if describe(error) != last_error:
                log.warning("chore failed", chore=name, error=describe(error))
            last_error = describe(error)
        await asyncio.sleep(period.total_seconds())


async def keep_retention(database: Database, retention: timedelta) -> None:
    async def erase() -> None:
        while count := await erase_expired(database, retention):
            log.info("erased past retention", episodes=count)

    await every(max(SWEEP, min(_RETENTION_CHECK, retention / 4)), erase, "retention")
