"""All the wiring: a route that is not listed here does not exist."""

from functools import cache
from typing import Any

from litestar import Litestar, Request, Router, get
from litestar.datastructures import State
from litestar.types import ControllerRouterHandler

from remnant_api import openapi
from remnant_api.auth import authenticate
from remnant_api.dashboard import files, sign_in
from remnant_api.errors import respond
from remnant_api.request import ApiRequest
from remnant_api.routes import (
    agents,
    conflicts,
    dead_letters,
    episodes,
    erasure,
    facts,
    graph,
    health,
    knowledge,
    mcp,
    metrics,
    progress,
    retrieve,
    transfer,
    users,
)
from remnant_api.services import Services
from remnant_core import limits
from remnant_core.auth.caller import KeyRole

_FEATURES = (
    agents,
    conflicts,
    dead_letters,
    episodes,
    erasure,
    facts,
    graph,
    knowledge,
    progress,
    retrieve,
    sign_in,
    transfer,
    users,
)


def _routes() -> list[ControllerRouterHandler]:
    api = Router("/api/v1", route_handlers=[health.ping, *(route for feature in _FEATURES for route in feature.routes)])
    return [api, health.health, mcp.endpoint, metrics.metrics]


def create_app(services: Services | None = None) -> Litestar:
    """Without services it serves nothing, but its routes can be read."""
    return Litestar(
        route_handlers=[*_routes(), *files.routes, _serve_document],
        request_class=ApiRequest,
        middleware=[authenticate],
        after_response=_wake_workers,
        exception_handlers={Exception: respond},
        request_max_body_size=limits.BODY_BYTES,
        state=State({"services": services}),
        openapi_config=None,
        logging_config=None,
    )


@cache
def openapi_document() -> dict[str, Any]:
    return openapi.describe(_routes())


async def _wake_workers(request: Request[Any, Any, State]) -> None:
    """After the answer has gone, so that a write never waits for Redis."""
    if request.method != "GET" and request.route_handler.opt.get("role") is not KeyRole.READ:
        request.app.state.services.wakeups.wake()


@get(["/openapi.json", "/schema/openapi.json", "/api/v1/openapi.json"], public=True, include_in_schema=False)
async def _serve_document() -> dict[str, Any]:
    return openapi_document()
