"""Give each request an id, and log one line for it: the route's pattern, never its path, query or body."""

import re
import time
from uuid import uuid4

import structlog
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars, clear_contextvars

log = structlog.get_logger()
_HEADER = b"x-request-id"
_SAFE_ID = re.compile(rb"(?!rem_)[\w.:-]{1,64}")
_PROBES = ("/health", "/api/v1/ping")


def with_access_log(app: ASGIApp) -> ASGIApp:
    async def logged(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            await app(scope, receive, send)
            return
        given = next((value for name, value in scope["headers"] if name == _HEADER), b"")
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

        try:
            await app(scope, receive, send_with_id)
        finally:
            route, ms = scope.get("path_template"), round((time.perf_counter() - started) * 1000, 1)
            write = log.debug if route in _PROBES else log.info
            write("request", method=scope.get("method"), route=route, status=status, ms=ms)

    return logged
