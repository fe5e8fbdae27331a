"""Every route needs a key unless it is `public`. Unless it names a `role`, a GET needs read and the rest write."""

import hmac
from uuid import UUID

from litestar.datastructures import Headers
from litestar.types import ASGIApp, Receive, Scope, Send
from pydantic import SecretStr
from structlog.contextvars import bind_contextvars

from remnant_api.services import Services
from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.errors import Forbidden, Invalid, Unauthenticated
from remnant_core.work.jobs import Job
from remnant_core.work.stages import StageName


def authenticate(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["route_handler"].opt.get("public"):
            await _admit(scope)
        await app(scope, receive, send)

    return middleware


async def _admit(scope: Scope) -> None:
    services: Services = scope["litestar_app"].state.services
    options, headers = scope["route_handler"].opt, Headers.from_scope(scope)
    key = _key(headers)
    if _matches(key, services.settings.service_key):
        if not options.get("workers"):
            raise Forbidden("The service credential only writes derived facts. Use a tenant's key.")
        _act_as(scope, await _worker(services, headers))
    elif _matches(key, services.settings.metrics_key):
        if not options.get("scrapers"):
            raise Forbidden("The metrics key only reads GET /metrics. Use a tenant's key.")
        scope["user"] = None
    else:
        _act_as(scope, caller := await services.keys.authenticate(key))
        services.rates.admit(key)
        caller.require(options.get("role") or (KeyRole.READ if scope.get("method") == "GET" else KeyRole.WRITE))


def _act_as(scope: Scope, caller: Caller) -> None:
    scope["user"] = caller
    bind_contextvars(tenant_id=str(caller.tenant.id))


def _key(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    key = headers.get("x-api-key", "").strip() or (token.strip() if scheme.lower() == "bearer" else "")
    if not key:
        raise Unauthenticated("An API key is required. Send it as X-API-Key, or as Authorization: Bearer.")
    return key


def _matches(key: str, secret: SecretStr | None) -> bool:
    return secret is not None and hmac.compare_digest(key.encode(), secret.get_secret_value().strip().encode())


async def _worker(services: Services, headers: Headers) -> Caller:
    try:
        tenant_id = UUID(headers.get("x-remnant-tenant", ""))
        stream_id, lease = map(UUID, headers.get("x-remnant-lease", "").split(":"))
    except ValueError:
        raise Invalid("The service credential needs the headers X-Remnant-Tenant and X-Remnant-Lease.") from None
    tenant = await services.keys.tenant(tenant_id)
    return Caller(tenant=tenant, role=KeyRole.WRITE, lease=Job(tenant, stream_id, StageName.CONSOLIDATE, lease))
