"""Stop tasks for certain."""

import asyncio
from collections.abc import Collection


async def cancel(tasks: Collection[asyncio.Task[None]], patience: float = 0.5) -> None:
    """On Python 3.11, `wait_for` drops a cancellation that comes just as its result does, so ask until they end."""
    running = set(tasks)
    while running:
        for task in running:
            task.cancel()
        _, running = await asyncio.wait(running, timeout=patience)
