"""Probes. They need no key, so they say nothing about any tenant."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from litestar import Response, get
from msgspec import Struct

from remnant_api.request import ApiRequest
from remnant_core.errors import RemnantError
from remnant_core.work.presence import count_workers

T = TypeVar("T")
_PROBE_SECONDS = 2


class Health(Struct, kw_only=True, frozen=True):
    status: str  # ok, degraded or down
    postgres: str  # these four: ok or down
    redis: str
    qdrant: str
    graph: str
    workers: int


class Pong(Struct, frozen=True):
    status: str = "ok"


async def _probe(check: Awaitable[T]) -> tuple[str, T | None]:
    try:
        return "ok", await asyncio.wait_for(check, _PROBE_SECONDS)
    except (RemnantError, TimeoutError):
        return "down", None


@get("/health", public=True)
async def health(request: ApiRequest) -> Response[Health]:
    """200 while the service can serve, even degraded; 503 without Postgres."""
    services = request.services
    (postgres, workers), (redis, _), (qdrant, _), (graph, _) = await asyncio.gather(
        _probe(count_workers(services.database)),
        _probe(services.wakeups.ping()),
        _probe(services.vectors.ping()),
        _probe(services.graph.ping()),
    )
    status = "down" if postgres == "down" else "ok" if workers and "down" not in (redis, qdrant, graph) else "degraded"
    report = Health(status=status, postgres=postgres, redis=redis, qdrant=qdrant, graph=graph, workers=workers or 0)
    return Response(report, status_code=503 if status == "down" else 200)


@get("/ping", public=True)
async def ping() -> Pong:
    """The process is alive. No store is asked."""
    return Pong()
