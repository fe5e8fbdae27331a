"""All the wiring: a route that is not listed here does not exist."""

from typing import Any

from litestar import Litestar, Router, get
from litestar.datastructures import State

from remnant_api import openapi
from remnant_api.auth import authenticate
from remnant_api.errors import respond
from remnant_api.request import ApiRequest
from remnant_api.routes import agents, conflicts, episodes, erasure, facts, graph, health, progress
from remnant_api.services import Services
from remnant_core import limits
from remnant_core.auth.caller import KeyRole

_FEATURES = (
    agents,
    conflicts,
    episodes,
    erasure,
    facts,
    graph,
    progress,
)


def create_app(services: Services | None = None) -> Litestar:
    """Without services it serves nothing, but its routes and its OpenAPI document can be read."""
    api = Router("/api/v1", route_handlers=[health.ping, *(route for feature in _FEATURES for route in feature.routes)])
    app = Litestar(
        route_handlers=[api, health.health, openapi_document],
        request_class=ApiRequest,
        middleware=[authenticate],
        after_response=_wake_workers,
        exception_handlers={Exception: respond},
        request_max_body_size=limits.BODY_BYTES,
        state=State({"services": services}),
        openapi_config=None,
        logging_config=None,
    )
    # Set after the app is made, so that Litestar describes the routes but adds none of its own.
    app.openapi_config = openapi.CONFIG
    return app


async def _wake_workers(request: ApiRequest) -> None:
    """After the answer has gone, so that a write never waits for Redis."""
    if request.method != "GET" and request.route_handler.opt.get("role") is not KeyRole.READ:
        request.services.wakeups.wake()


@get(["/openapi.json", "/schema/openapi.json", "/api/v1/openapi.json"], public=True, include_in_schema=False)
async def openapi_document(request: ApiRequest) -> dict[str, Any]:
    return openapi.document(request.app.openapi_schema.to_schema(), {"/health", "/api/v1/ping"})
