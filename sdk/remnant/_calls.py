"""One HTTP call as a value: what to send, and how to read the answer. No I/O happens here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from types import NoneType
from typing import Any, Generic, TypeVar
from urllib.parse import quote
from uuid import uuid4

import httpx
import msgspec

from remnant import errors

T = TypeVar("T")

_ERRORS: dict[int, type[errors.RemnantError]] = {
    400: errors.InvalidRequestError,
    401: errors.AuthenticationError,
    403: errors.PermissionDeniedError,
    404: errors.NotFoundError,
    408: errors.UnavailableError,
    409: errors.ConflictError,
    410: errors.ErasedError,
    413: errors.InvalidRequestError,
    422: errors.InvalidRequestError,
    429: errors.RateLimitError,
}


@dataclass(frozen=True)
class Call(Generic[T]):
    method: str
    path: str
    returns: type[T]
    body: object = None
    params: Mapping[str, object] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    # Whether sending it twice does no more than sending it once. A GET always is.
    idempotent: bool = False
    at_root: bool = False
    # Statuses other than 2xx whose body is an answer, and no refusal.
    answers: tuple[int, ...] = ()

    @property
    def repeatable(self) -> bool:
        return self.idempotent or self.method in ("GET", "HEAD")

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        headers, content = httpx.Headers(self.headers), None
        if self.body is not None:
            headers["Content-Type"] = "application/json"
            # ASCII escapes carry half an emoji, which UTF-8 cannot; the service cleans it.
            content = json.dumps(_plain(self.body), separators=(",", ":"), allow_nan=False)
        path = self.path if self.at_root else "/api/v1/" + self.path.removeprefix("/api/v1/").lstrip("/")
        params = _plain(given(self.params)) or None
        return http.build_request(self.method, path, params=params, content=content, headers=headers)

    def read(self, response: httpx.Response) -> T:
        if not response.is_success and response.status_code not in self.answers:
            raise _refusal(response)
        # Where the caller is promised nothing, a later server may still say something.
        content = b"null" if self.returns is NoneType else response.content or b"null"
        try:
            return msgspec.json.decode(content, type=self.returns)
        except msgspec.DecodeError as error:
            if not response.is_success:
                raise _refusal(response) from None
            raise errors.RemnantError(
                f"The answer from {origin(response.url)} is not Remnant's ({error}). Check the URL.",
                status=response.status_code,
            ) from None


def given(fields: Mapping[str, object]) -> dict[str, object]:
    """None means 'not given', so that callers can pass their own optional values straight on."""
    return {name: value for name, value in fields.items() if value is not None}


def keyed(fields: Mapping[str, object]) -> dict[str, object]:
    """A write with an idempotency key, made once, so that every attempt is the same write."""
    return {"idempotency_key": uuid4().hex, **given(fields)}


def segment(identifier: str) -> str:
    """An id as one segment of a path, whatever it holds: it must never reach another route."""
    if identifier is None or identifier == "":
        raise errors.InvalidRequestError("The id is empty.")
    return quote(str(identifier), safe="").replace(".", "%2E")


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _plain(value: object) -> Any:
    return msgspec.to_builtins(value, enc_hook=_dump, str_keys=True)


def _dump(value: Any) -> object:
    if hasattr(value, "model_dump"):  # such as the messages that the `openai` package returns
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, str):  # a subclass, such as the `text` of LangChain's messages
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


class _Refusal(msgspec.Struct):
    error: str
    code: str | None = None
    items: list[errors.ItemError] = msgspec.field(default_factory=list, name="errors")


def _refusal(response: httpx.Response) -> errors.RemnantError:
    status = response.status_code
    kind = _ERRORS.get(status, errors.UnavailableError if status >= 500 else errors.RemnantError)
    try:
        body = msgspec.json.decode(response.content, type=_Refusal)
    except msgspec.DecodeError:
        body = _Refusal(
            f"{origin(response.url)} answered {status} {response.reason_phrase}, and not in Remnant's form. "
            "Check the URL, and any proxy on the way."
        )
    return kind(
        body.error,
        status=status,
        code=body.code,
        request_id=response.headers.get("X-Request-ID"),
        errors=body.items,
        retry_after=_seconds(response.headers.get("Retry-After", "")),
    )


def _seconds(retry_after: str) -> float | None:
    """The header holds either seconds or a date."""
    try:
        return max(0.0, float(retry_after))
    except ValueError:
        pass
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
