"""Probes. They need no key, so they say nothing about any tenant."""

import asyncio
from collections.abc import Awaitable
from typing import Literal, TypeVar

from litestar import Response, get
from msgspec import Struct

from remnant_api.request import ApiRequest
from remnant_api.services import Services
from remnant_core.errors import RemnantError
from remnant_core.monitoring.backlog import stuck_stages
from remnant_core.work.presence import read_crew
from remnant_core.work.stages import StageName

T = TypeVar("T")
State = Literal["ok", "down"]
_PROBE_SECONDS = 2


class Health(Struct, kw_only=True, frozen=True, omit_defaults=True):
    status: Literal["ok", "degraded", "down"]
    postgres: State
    redis: State
    qdrant: State
    graph: State
    workers: int
    unattended: list[StageName] = []
    stuck: list[StageName] = []


class Pong(Struct, frozen=True):
    status: str = "ok"


async def probe(check: Awaitable[T]) -> tuple[bool, T | None]:
    try:
        return True, await asyncio.wait_for(check, _PROBE_SECONDS)
    except (RemnantError, TimeoutError):
        return False, None


async def probe_stores(services: Services) -> dict[str, bool]:
    """All but Postgres."""
    pings = {"redis": services.wakeups.ping(), "qdrant": services.vectors.ping(), "graph": services.graph.ping()}
    answers = await asyncio.gather(*map(probe, pings.values()))
    return {name: up for name, (up, _) in zip(pings, answers, strict=True)}


@get("/health", public=True)
async def health(request: ApiRequest) -> Response[Health]:
    """200 while the service can serve, even degraded; 503 without Postgres."""
    services = request.services
    (postgres, crew), (checked, stuck), stores = await asyncio.gather(
        probe(read_crew(services.database)),
        probe(stuck_stages(services.database, services.settings, None)),
        probe_stores(services),
    )
    unattended = crew.unattended if crew else []
    well = all(stores.values()) and checked and not stuck and not unattended
    report = Health(
        status="down" if not postgres else "ok" if well else "degraded",
        postgres=_state(postgres),
        redis=_state(stores["redis"]),
        qdrant=_state(stores["qdrant"]),
        graph=_state(stores["graph"]),
        workers=crew.size if crew else 0,
        unattended=unattended,
        stuck=stuck or [],
    )
    return Response(report, status_code=200 if postgres else 503)


def _state(up: bool) -> State:
    return "ok" if up else "down"


@get("/ping", public=True)
async def ping() -> Pong:
    """The process is alive. No store is asked."""
    return Pong()
