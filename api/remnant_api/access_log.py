"""Give each request an id, and log, count and trace it: by its route's pattern, never its path, query or body."""

import re
import time
from uuid import uuid4

import structlog
from litestar.enums import ScopeType
from litestar.types import ASGIApp, HTTPScope, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars, clear_contextvars

from remnant_core.monitoring.counters import REQUEST_SECONDS, REQUESTS
from remnant_core.monitoring.tracing import Span, traced

log = structlog.get_logger()
_HEADER = b"x-request-id"
_SAFE_ID = re.compile(rb"(?!rem_)[\w.:-]{1,64}")
_PROBES = ("/health", "/api/v1/ping", "/metrics")


def with_access_log(app: ASGIApp) -> ASGIApp:
    async def logged(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            await app(scope, receive, send)
            return
        headers = dict(scope["headers"])
        given = headers.get(_HEADER, b"")
        request_id = given if _SAFE_ID.fullmatch(given) else uuid4().hex.encode()
        clear_contextvars()
        bind_contextvars(request_id=request_id.decode())
        started, status = time.perf_counter(), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (_HEADER, request_id)]
            await send(message)

        if scope["path"] in _PROBES:
            await app(scope, receive, send_with_id)
            log.debug("probe", route=scope.get("path_template"), status=status)
            return
        span = Span(scope["method"], "server", {"remnant.request_id": request_id.decode()})
        with traced(span, [headers.get(b"traceparent", b"").decode("latin-1")]):
            try:
                await app(scope, receive, send_with_id)
            finally:
                _record(scope, span, status, time.perf_counter() - started)

    return logged


def _record(scope: HTTPScope, span: Span, status: int, seconds: float) -> None:
    method, route = scope["method"], scope.get("path_template")
    log.info("request", method=method, route=route, status=status, ms=round(seconds * 1000, 1))
    caller, route = scope.get("user"), route or "none"
    tenant_id = caller.tenant.id if caller else None
    REQUESTS.add(tenant_id, method=method, route=route, status=str(status))
    REQUEST_SECONDS.observe(tenant_id, seconds, method=method, route=route)
    span.name, span.error = f"{method} {route}", f"Status {status}." if status >= 500 else None
    span.attributes |= {"http.request.method": method, "http.route": route, "http.response.status_code": status}
    if tenant_id:
        span.attributes["remnant.tenant_id"] = str(tenant_id)
