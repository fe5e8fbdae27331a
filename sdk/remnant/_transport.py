"""The only I/O: the two ways to carry out a call, blocking and awaited."""

import asyncio
import os
import ssl
import time
from collections.abc import Callable
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass
from typing import IO, Any, Generic, TypeVar, cast

import httpx
import tenacity

from remnant._calls import Call
from remnant._retries import no_answer, policy
from remnant.errors import AuthenticationError, RemnantError, UnavailableError

T = TypeVar("T")

DEFAULT_URL = "http://127.0.0.1:8080"
_CONNECT_SECONDS = 5.0
_LAST_LINE = b'\n{"type":"end"}\n'


@dataclass(frozen=True)
class Poll(Generic[T]):
    """Repeat a call until `pause`, given its answer, returns None instead of the seconds to wait."""

    call: Call[T]
    pause: Callable[[T], float | None]


@dataclass
class Download(Generic[T]):
    """Copy an export to a file as it comes. Once any of it is written, a second attempt would spoil the file."""

    call: Call[T]
    file: IO[bytes]
    tail: bytes = b""

    def take(self, chunk: bytes) -> None:
        self.file.write(chunk)
        self.tail = (self.tail + chunk)[-len(_LAST_LINE) :]

    def finish(self) -> T:
        if self.tail != _LAST_LINE:
            raise UnavailableError("The export broke off, so the file is incomplete. Export again, to a new file.")
        return cast(T, None)


def http_options(url: str | None, api_key: str | None, timeout: float) -> dict[str, Any]:
    base_url = _base_url(url or os.environ.get("REMNANT_API_URL") or DEFAULT_URL)
    # An empty key is a fault of the caller's, and must not fall back to a wider one from the environment.
    # A key read from its file ends in a newline.
    key = (os.environ.get("REMNANT_API_KEY", "") if api_key is None else api_key).strip()
    if not key:
        raise AuthenticationError(
            "No API key. Pass api_key or set REMNANT_API_KEY; `remnant up` prints where it keeps the first one."
        )
    if not (key.isascii() and key.isprintable()):
        raise AuthenticationError("The API key holds characters that no key has. Copy it again.")
    return {
        "base_url": base_url,
        "headers": {"Authorization": f"Bearer {key}", "User-Agent": "remnant-sdk"},
        "timeout": httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        # Loading the certificates is most of the cost of making a client, and plain HTTP never uses them.
        "verify": base_url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        # HTTP_PROXY must not capture a local service's traffic. HTTPS needs the environment for SSL_CERT_FILE.
        "trust_env": base_url.scheme == "https" or base_url.host not in ("127.0.0.1", "localhost", "::1"),
    }


def _base_url(url: str) -> httpx.URL:
    advice = f"The URL should look like {DEFAULT_URL}."
    try:
        parsed = httpx.URL(url.strip().rstrip("/").removesuffix("/api/v1"))
    except httpx.InvalidURL:
        raise RemnantError(advice) from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise RemnantError(advice)
    return parsed


class Blocking:
    def __init__(self, options: dict[str, Any], max_retries: int) -> None:
        self.http = httpx.Client(**options)
        self._max_retries = max_retries

    def run(self, plan: Call[T] | Poll[T] | Download[T]) -> T:
        if isinstance(plan, Download):
            opening = tenacity.Retrying(**policy(plan.call, self._max_retries))
            with closing(opening(self._open, plan.call)) as response, suppress(httpx.RequestError):
                for chunk in response.iter_bytes():
                    plan.take(chunk)
            return plan.finish()
        if isinstance(plan, Call):
            retrying = tenacity.Retrying(**policy(plan, self._max_retries))
            answer: T = retrying(self._send, plan, plan.request(self.http))
            return answer
        while (seconds := plan.pause(answer := self.run(plan.call))) is not None:
            time.sleep(seconds)
        return answer

    def _send(self, call: Call[T], request: httpx.Request) -> T:
        try:
            return call.read(self.http.send(request))
        except httpx.RequestError as error:
            raise no_answer(call, request, error) from error

    def _open(self, call: Call[T]) -> httpx.Response:
        try:
            response = self.http.send(request := call.request(self.http), stream=True)
            if not response.is_success:
                response.read()
                call.read(response)
            return response
        except httpx.RequestError as error:
            raise no_answer(call, request, error) from error


class Awaiting:
    def __init__(self, options: dict[str, Any], max_retries: int) -> None:
        self.http = httpx.AsyncClient(**options)
        self._max_retries = max_retries

    async def run(self, plan: Call[T] | Poll[T] | Download[T]) -> T:
        if isinstance(plan, Download):
            opening = tenacity.AsyncRetrying(**policy(plan.call, self._max_retries))
            response: httpx.Response = await opening(self._open, plan.call)
            async with aclosing(response):
                with suppress(httpx.RequestError):
                    async for chunk in response.aiter_bytes():
                        await asyncio.to_thread(plan.take, chunk)
            return plan.finish()
        if isinstance(plan, Call):
            retrying = tenacity.AsyncRetrying(**policy(plan, self._max_retries))
            answer: T = await retrying(self._send, plan, plan.request(self.http))
            return answer
        while (seconds := plan.pause(answer := await self.run(plan.call))) is not None:  # noqa: ASYNC110
            await asyncio.sleep(seconds)
        return answer

    async def _send(self, call: Call[T], request: httpx.Request) -> T:
        try:
            return call.read(await self.http.send(request))
        except httpx.RequestError as error:
            raise no_answer(call, request, error) from error

    async def _open(self, call: Call[T]) -> httpx.Response:
        try:
            response = await self.http.send(request := call.request(self.http), stream=True)
            if not response.is_success:
                await response.aread()
                call.read(response)
            return response
        except httpx.RequestError as error:
            raise no_answer(call, request, error) from error
