"""Tell a Postgres that hangs from a query that is slow. A time limit on queries could not: some rightly take hours.

When callers wait and none gets an answer, a new connection asks for one. If that too meets silence, every connection
is cut, and callers are refused at once until Postgres answers again.
"""

import asyncio
from weakref import WeakSet

import asyncpg

from remnant_core.postgres.connect import Session, connect, open_session

# Time is counted in ticks, so that a stall of this process is not taken for one of Postgres.
_TICK_SECONDS = 0.25
_TICKS_TO_SUSPECT = 4
_TICKS_TO_ANSWER = 12
_PROBE_SECONDS = 60


class Watchdog:
    def __init__(self, url: str) -> None:
        self.waiting = 0  # callers that hold a connection or want one
        self.heard = False  # set by a caller that got its answer
        self.hung = False
        self._url = url
        self._sessions: WeakSet[Session] = WeakSet()
        self._task = asyncio.create_task(self._watch())

    async def connect(self, *_arguments: object, **_options: object) -> Session:
        """The pool's way to a new connection. Those who queued for the pool before the verdict end here."""
        if self.hung:
            raise TimeoutError
        self._sessions.add(session := await connect(self._url))
        return session

    def stop(self) -> None:
        self._task.cancel()

    async def _watch(self) -> None:
        silent = 0
        while True:
            self.heard = False
            await asyncio.sleep(_TICK_SECONDS)
            silent = silent + 1 if self.waiting and not self.heard else 0
            if self.hung or silent >= _TICKS_TO_SUSPECT:
                silent, reached = 0, await self._ask()
                self.hung = reached is None
                if not reached:
                    for session in list(self._sessions):
                        session.terminate()

    async def _ask(self) -> bool | None:
        """Whether Postgres can be reached, or None if nothing comes back."""
        probe = asyncio.create_task(self._probe())
        try:
            for _ in range(_TICKS_TO_ANSWER):
                await asyncio.wait([probe], timeout=_TICK_SECONDS)
                if self.heard or probe.done():
                    return self.heard or probe.result()
            return None
        finally:
            probe.cancel()

    async def _probe(self) -> bool:
        try:
            session = await open_session(self._url, _PROBE_SECONDS, keep_statements=False)
            try:
                await session.execute("SELECT")  # a pooler greets whether or not Postgres is behind it
            finally:
                session.terminate()
        except asyncpg.PostgresConnectionError as error:
            # PgBouncer has this one code for a server that it cannot reach and for being full.
            return "max_client_conn" in str(error)
        except asyncpg.PostgresError:  # a refusal, such as "too many connections", is an answer
            return True
        except (OSError, asyncpg.InterfaceError):
            return False
        return True
