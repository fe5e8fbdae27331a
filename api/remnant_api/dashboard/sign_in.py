"""Routes that only the dashboard and `remnant dashboard` call. They are left out of the OpenAPI document."""

from litestar import delete, get, post

from remnant_api.request import ApiRequest
from remnant_core.auth.caller import KeyRole
from remnant_core.auth.sign_ins import Grant, Pass, grant_of, make_code, sign_in, sign_out


def _credential(request: ApiRequest) -> str:
    bearer = request.headers.get("authorization", "").strip().partition(" ")[2]
    return request.headers.get("x-api-key", "").strip() or bearer.strip()


@post("/dashboard/links", role=KeyRole.READ, include_in_schema=False)
async def link(request: ApiRequest) -> Pass:
    return await make_code(request.database, _credential(request))


@post("/dashboard/tokens", public=True, role=KeyRole.READ, include_in_schema=False)
async def begin(request: ApiRequest) -> Pass:
    """It checks the credential itself, because this is the one route that takes a link's code."""
    return await sign_in(request.database, _credential(request))


@get("/dashboard/token", include_in_schema=False)
async def describe(request: ApiRequest) -> Grant:
    return await grant_of(request.database, _credential(request))


@delete("/dashboard/token", role=KeyRole.READ, include_in_schema=False)
async def end(request: ApiRequest) -> None:
    await sign_out(request.database, _credential(request))


routes = [link, begin, describe, end]
