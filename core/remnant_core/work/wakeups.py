"""All that uses arq and Redis. A wake-up carries nothing but its stage, so losing one costs only a sweep's delay."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
import structlog
from arq.connections import ArqRedis
from arq.worker import Worker, func
from redis.asyncio import ConnectionPool
from redis.exceptions import RedisError

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.settings import Settings
from remnant_core.work.stages import StageName

log = structlog.get_logger()
_OUTAGES = (RedisError, OSError)
_TIMEOUT_SECONDS = 1
_RECONNECT_SECONDS = 1
_EXPIRES_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 0.1
# arq encodes the exception of a wake-up that expired unread, even when it keeps no results.
_encode = msgspec.json.Encoder(enc_hook=repr).encode


def _pace(stage: StageName) -> float:
    """Seconds between polls, and between wake-ups. Only embedding stands between a write and its first search."""
    return 0.02 if stage is StageName.EMBED else 0.25


class Wakeups:
    def __init__(self, settings: Settings) -> None:
        if settings.redis_url is None:
            raise Misconfigured("Set REMNANT_REDIS_URL, or give --data-dir to use a running `remnant up`.")
        pool = ConnectionPool.from_url(
            settings.redis_url.get_secret_value(),
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
        )
        self._redis = ArqRedis(pool, job_serializer=_encode, job_deserializer=msgspec.json.decode)
        self._wanted: set[StageName] = set()
        self._senders: dict[StageName, asyncio.Task[None]] = {}
        self.failing = False  # the last wake-up could not be sent

    def wake(self, *stages: StageName) -> None:
        """Returns at once and never fails. With no stage named, wakes all."""
        for stage in stages or StageName:
            self._wanted.add(stage)
            if stage not in self._senders or self._senders[stage].done():
                self._senders[stage] = asyncio.create_task(self._send(stage))

    async def _send(self, stage: StageName) -> None:
        again, pause = False, _pace(stage)
        while (fresh := stage in self._wanted) or again:
            self._wanted.discard(stage)
            try:
                name = f"remnant:{stage}"
                job = await self._redis.enqueue_job("wake", _job_id=name, _queue_name=name, _expires=_EXPIRES_SECONDS)
                # arq drops a job whose id is taken, and the one that holds it may have looked for work already.
                again, self.failing = fresh and job is None, False
            except _OUTAGES:
                again = self.failing = True
                pause = _RECONNECT_SECONDS
            await asyncio.sleep(pause)
            # Under a run of writes the workers are busy and look for more by themselves, so tell them less often.
            pause = max(_pace(stage), min(2 * pause, _LONGEST_PAUSE_SECONDS))

    async def listen(self, stage: StageName, on_wake: Callable[[], None]) -> None:
        """Runs until it is cancelled, through any outage of Redis."""

        async def wake(ctx: dict[Any, Any], *_arguments: Any, **_options: Any) -> None:
            on_wake()

        reported = False
        while True:
            worker = Worker(
                functions=[func(wake, name="wake", keep_result=0, timeout=_TIMEOUT_SECONDS)],
                queue_name=f"remnant:{stage}",
                redis_pool=self._redis,
                poll_delay=_pace(stage),
                keep_result=0,
                handle_signals=False,
                job_serializer=_encode,
                job_deserializer=msgspec.json.decode,
            )
            try:
                await self._redis.ping()
                reported = False
                await worker.main()
            except _OUTAGES:
                if not reported:
                    log.warning("Redis cannot be reached; work is found by sweeping meanwhile", stage=stage)
                reported = True
            finally:
                await asyncio.gather(*worker.tasks.values(), return_exceptions=True)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def ping(self) -> None:
        try:
            await self._redis.ping()
        except _OUTAGES as error:
            raise Unavailable("Redis cannot be reached.") from error

    async def close(self) -> None:
        for sender in self._senders.values():
            sender.cancel()
        with suppress(*_OUTAGES):
            await self._redis.connection_pool.disconnect()
