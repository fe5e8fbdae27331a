"""What a worker does by the clock. With Redis down or flushed, this alone finds all the work."""

import asyncio
import faulthandler
from datetime import timedelta

import structlog

from remnant_core.chores import every
from remnant_core.erasure.targets import erase_expired
from remnant_core.postgres.database import Database

log = structlog.get_logger()
SWEEP = timedelta(seconds=0.5)
_RETENTION_CHECK = timedelta(minutes=10)


async def end_if_frozen(seconds: float) -> None:
    """An event can trap the process in a computation. Ending it lets a new worker start, and the event be found.

    faulthandler's timer needs neither the event loop nor the GIL. It prints where each thread is, and no values.
    """
    try:
        while True:
            faulthandler.dump_traceback_later(seconds, exit=True)
            await asyncio.sleep(seconds / 10)
    finally:
        faulthandler.cancel_dump_traceback_later()


async def keep_retention(database: Database, retention: timedelta) -> None:
    async def erase() -> None:
        while count := await erase_expired(database, retention):
            log.info("erased past retention", episodes=count)

    await every(max(SWEEP, min(_RETENTION_CHECK, retention / 4)), erase, "retention")
