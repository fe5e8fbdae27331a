"""The one place where an error becomes a status and a body."""

import math
from http import HTTPStatus
from typing import Any

import structlog
from litestar import Request, Response
from litestar.exceptions import HTTPException
from msgspec import Struct

from remnant_core import errors, limits
from remnant_core.logs import describe
from remnant_core.monitoring.counters import THROTTLED

log = structlog.get_logger()

_STATUSES: dict[type[errors.RemnantError], int] = {
    errors.Invalid: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflicting: 409,
    errors.Erased: 410,
    errors.TooLarge: 413,
    errors.Throttled: 429,
    errors.Unavailable: 503,
    errors.Misconfigured: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_FRAMEWORK_ERRORS: dict[int, errors.RemnantError] = {
    400: errors.Invalid("The body must be a JSON object."),
    404: errors.NotFound("No such route, or no such id. GET /openapi.json lists the routes."),
    413: errors.TooLarge(f"The body is over the limit of {limits.BODY_BYTES} bytes. Send it in smaller parts."),
}


class ItemError(Struct, frozen=True):
    index: int
    error: str
    code: str


class ErrorBody(Struct, frozen=True, omit_defaults=True):
    error: str
    code: str
    errors: list[ItemError] = []


def respond(request: Request[Any, Any, Any], error: Exception) -> Response[ErrorBody]:
    if isinstance(error, HTTPException) and error.status_code < 500:
        if error.status_code not in _FRAMEWORK_ERRORS:
            status = HTTPStatus(error.status_code)
            return Response(
                ErrorBody(f"{status.phrase}.", status.name.lower()), status_code=status, headers=error.headers
            )
        error = _FRAMEWORK_ERRORS[error.status_code]
    if not isinstance(error, errors.RemnantError):
        log.error("request failed", error=describe(error))
        text = "Remnant failed on this request. Its log has the cause, under the X-Request-Id of this answer."
        return Response(ErrorBody(text, "internal_error"), status_code=500)
    cause, items = error, []
    if isinstance(error, errors.BatchRefused):
        cause, items = error.first, [ItemError(index, str(item), item.code) for index, item in error.failures.items()]
    code = next((code for kind, code in _STATUSES.items() if isinstance(cause, kind)), 500)
    headers = _HEADERS.get(code)
    if isinstance(cause, errors.Throttled):
        headers = {"Retry-After": str(math.ceil(cause.retry_after))}
        THROTTLED.add(request.user.tenant.id, reason=cause.reason)
    return Response(ErrorBody(str(error), error.code, items), status_code=code, headers=headers)
