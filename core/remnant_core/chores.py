"""What a process does by the clock."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

import structlog

from remnant_core.logs import describe

log = structlog.get_logger()
Chore = Callable[[], Awaitable[object]]


async def every(period: timedelta, chore: Chore, name: str) -> None:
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


@asynccontextmanager
async def in_background(period: timedelta, chore: Chore, name: str) -> AsyncIterator[None]:
    task = asyncio.create_task(every(period, chore, name))
    try:
        yield
    finally:
        # A driver may swallow a cancellation that comes just as its call ends.
        while not task.done():
            task.cancel()
            await asyncio.wait([task], timeout=0.1)
