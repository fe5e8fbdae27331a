"""Both SDK clients behind one blocking face, so that each test of the SDK runs against the two."""

import asyncio
import inspect
from contextlib import contextmanager

from remnant import AsyncRemnant, Remnant

KINDS = ["sync", "async"]


class _Awaited:
    def __init__(self, target, runner):
        self._target = target
        self._runner = runner

    def __getattr__(self, name):
        member = getattr(self._target, name)
        if inspect.iscoroutinefunction(member):
            return lambda *args, **kwargs: self._runner.run(member(*args, **kwargs))
        return _Awaited(member, self._runner)


@contextmanager
def open_client(kind, *args, **options):
    if kind == "sync":
        with Remnant(*args, **options) as client:
            yield client
        return
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        client = _Awaited(AsyncRemnant(*args, **options), runner)
        try:
            yield client
        finally:
            client.close()
