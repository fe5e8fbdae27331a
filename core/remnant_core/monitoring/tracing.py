"""Traces, when REMNANT_OTLP_URL is set. Otherwise nothing here costs a query or an import."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING, Literal
from uuid import UUID

from msgspec import Struct
from structlog.contextvars import bound_contextvars

from remnant_core.chores import in_background
from remnant_core.errors import Misconfigured
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings

if TYPE_CHECKING:
    from remnant_core.monitoring.otlp import Exporter

SQL = load_queries(__file__)
_KEPT = timedelta(days=1)
_MOST_LINKS = 100
_current: ContextVar[str | None] = ContextVar("traceparent", default=None)
_active: "tuple[Exporter, Database] | None" = None


class Span(Struct):
    """Filled in by the traced block, and sent when that ends."""

    name: str
    kind: Literal["server", "consumer"]
    attributes: dict[str, str | int] = {}
    error: str | None = None


def open_exporter(url: str, process: str) -> "Exporter":
    try:
        from remnant_core.monitoring.otlp import Exporter
    except ImportError as error:
        raise Misconfigured("REMNANT_OTLP_URL needs the extra `otel`. Install `remnant[otel]`, or unset it.") from error
    return Exporter(url, process)


@asynccontextmanager
async def sending_traces(settings: Settings, database: Database, process: str) -> AsyncIterator[None]:
    global _active
    if settings.otlp_url is None:
        yield
        return
    exporter = open_exporter(settings.otlp_url, process)
    _active = exporter, database
    try:
        async with in_background(timedelta(hours=1), lambda: database.execute(SQL["prune"], _KEPT), "traces"):
            yield
    finally:
        _active = None
        await asyncio.to_thread(exporter.close)


@contextmanager
def traced(span: Span, parents: Sequence[str]) -> Iterator[None]:
    """The span is a child of the first of these `traceparent` values, and links to the others."""
    if _active is None:
        yield
        return
    with _active[0].record(span, parents) as traceparent:
        token = _current.set(traceparent)
        try:
            with bound_contextvars(**({"trace_id": traceparent.split("-")[1]} if traceparent else {})):
                yield
        finally:
            _current.reset(token)


def trace_headers() -> dict[str, str]:
    return {"traceparent": traceparent} if (traceparent := _current.get()) else {}


async def remember_trace(postgres: Database | Connection, event_ids: Sequence[UUID]) -> None:
    """Call this before the events commit, since a worker may take them at once."""
    if event_ids and (traceparent := _current.get()):
        await postgres.execute(SQL["remember"], event_ids, traceparent)


async def traces_of(event_ids: Sequence[UUID]) -> list[str]:
    if _active is None:
        return []
    return [row["traceparent"] for row in await _active[1].fetch(SQL["recall"], event_ids, _MOST_LINKS)]
