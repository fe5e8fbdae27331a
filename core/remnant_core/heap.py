"""glibc keeps the memory that a program frees, and loading a model or a backfill frees a great deal."""

import asyncio
import ctypes
from datetime import timedelta

TRIM_EVERY = timedelta(seconds=10)


async def trim_heap() -> None:
    """Hand it back to the system. Other C libraries have no such call."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        await asyncio.to_thread(trim, 0)
