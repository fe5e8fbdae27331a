"""Database work from a command, which is not itself asynchronous."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from remnant_core.postgres.database import Database
from remnant_core.settings import Settings

Result = TypeVar("Result")


def with_database(settings: Settings, work: Callable[[Database], Awaitable[Result]]) -> Result:
    async def run() -> Result:
        database = await Database.from_settings(settings)
        try:
            return await work(database)
        finally:
            await database.close()

    return asyncio.run(run())
