"""The two ways to a tenant: its admin key over HTTP, or its name and the database."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import httpx
import msgspec
import tenacity

import remnant
from remnant._calls import Call
from remnant._retries import no_answer
from remnant._transport import http_options
from remnant_cli.client import find_service
from remnant_cli.environment import read_settings
from remnant_cli.locate import settings_for
from remnant_cli.stack.progress import say
from remnant_core.auth.caller import Caller
from remnant_core.errors import Misconfigured, RemnantError, Unavailable
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.transfer.additions import Additions, add_unseen
from remnant_core.transfer.export import ExportQuery, export
from remnant_core.transfer.operator import operator_of
from remnant_core.transfer.restore import restore
from remnant_core.transfer.tally import Tally

T = TypeVar("T")
_DEFAULT_TENANT = "default"
_REQUEST_SECONDS = 300
_PATIENCE_SECONDS = 1800  # for one request, while the service says that it is busy
_TRIES_UNANSWERED = 3  # until a service has been found; a wrong address must not take half an hour to show
_BACK_OFF = tenacity.wait_exponential(multiplier=0.25, max=15)


class Target(Protocol):
    def export(self, query: ExportQuery) -> Iterator[bytes]: ...

    def restore(self, body: bytes) -> Tally: ...

    def add(self, additions: Additions) -> Tally: ...


@contextmanager
def open_target(data_dir: Path | None, tenant: str | None) -> Iterator[Target]:
    named = os.environ.get("REMNANT_API_URL")
    remote = named and data_dir is None and read_settings().database_url is None
    if remote and tenant is not None:
        raise Misconfigured("Over HTTP the key decides the tenant. Leave --tenant out, and set that tenant's key.")
    if remote or (tenant is None and os.environ.get("REMNANT_API_KEY", "").strip()):
        service = find_service(data_dir)
        try:
            options = http_options(service.url, service.api_key, _REQUEST_SECONDS)
        except remnant.RemnantError as error:
            raise Misconfigured(str(error)) from None
        with httpx.Client(**options) as http:
            yield _OverHttp(http)
        return
    with settings_for(data_dir) as settings, asyncio.Runner() as runner:
        database = runner.run(Database.from_settings(settings))
        try:
            runner.run(check_schema(database))
            yield _InDatabase(runner, database, runner.run(operator_of(database, tenant or _DEFAULT_TENANT)))
        finally:
            runner.run(database.close())


def _patiently(work: Callable[[], T], reached: Callable[[], bool] = lambda: True) -> T:
    """Every request of an import may be sent again: it passes over what the first one wrote."""

    def error_of(state: tenacity.RetryCallState) -> BaseException | None:
        return state.outcome.exception() if state.outcome else None

    def stop(state: tenacity.RetryCallState) -> bool:
        status = getattr(error_of(state), "status", None)
        hopeful = status in (429, 503) or (status != 500 and reached())
        waited = (state.seconds_since_start or 0) + state.upcoming_sleep
        return waited > _PATIENCE_SECONDS if hopeful else state.attempt_number >= _TRIES_UNANSWERED

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((Unavailable, remnant.UnavailableError)),
        wait=lambda state: max(getattr(error_of(state), "retry_after", None) or 0, _BACK_OFF(state)),
        stop=stop,
        before_sleep=lambda state: say(f"Waiting {state.upcoming_sleep:g} s: {error_of(state)}"),
        reraise=True,
    )
    try:
        return retrying(work)
    except remnant.RemnantError as error:
        raise RemnantError(str(error)) from error


class _OverHttp:
    def __init__(self, http: httpx.Client) -> None:
        self._http, self._reached = http, False

    def export(self, query: ExportQuery) -> Iterator[bytes]:
        request = self._http.build_request("GET", "/api/v1/export", params=msgspec.to_builtins(query))
        response = _patiently(lambda: self._send(request, stream=True), lambda: False)
        try:
            yield from response.iter_bytes()
        except httpx.RequestError as error:
            raise Unavailable(f"The export broke off ({type(error).__name__}). Run it again.") from error
        finally:
            response.close()

    def restore(self, body: bytes) -> Tally:
        return self._post("/api/v1/import", body, "application/x-ndjson")

    def add(self, additions: Additions) -> Tally:
        return self._post("/api/v1/import/batch", msgspec.json.encode(additions), "application/json")

    def _post(self, path: str, body: bytes, media_type: str) -> Tally:
        request = self._http.build_request("POST", path, content=body, headers={"Content-Type": media_type})
        return _patiently(lambda: Call("POST", path, Tally).read(self._send(request)), lambda: self._reached)

    def _send(self, request: httpx.Request, *, stream: bool = False) -> httpx.Response:
        call = Call(request.method, request.url.path, Tally, idempotent=True)
        try:
            response = self._http.send(request, stream=stream)
            if not response.is_success:
                response.read()
                call.read(response)  # raises the refusal
        except httpx.RequestError as error:
            raise no_answer(call, request, error) from error
        self._reached = True
        return response


class _InDatabase:
    def __init__(self, runner: asyncio.Runner, database: Database, caller: Caller) -> None:
        self._run, self._database, self._caller = runner.run, database, caller

    def export(self, query: ExportQuery) -> Iterator[bytes]:
        chunks = _patiently(lambda: self._run(export(self._database, self._caller, query)))
        while (chunk := self._run(_next(chunks))) is not None:
            yield chunk

    def restore(self, body: bytes) -> Tally:
        return _patiently(lambda: self._run(restore(self._database, self._caller, body)))

    def add(self, additions: Additions) -> Tally:
        return _patiently(lambda: self._run(add_unseen(self._database, self._caller, additions)))


async def _next(chunks: AsyncIterator[bytes]) -> bytes | None:
    return await anext(chunks, None)
