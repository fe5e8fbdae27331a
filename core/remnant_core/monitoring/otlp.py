"""All that uses OpenTelemetry. The provider is private, so that no library's spans, which may quote content, leave."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExportResult
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

if TYPE_CHECKING:
    from remnant_core.monitoring.tracing import Span

_W3C = TraceContextTextMapPropagator()
_PATH = "/v1/traces"
# A collector that is down must not hold up a process that is stopping.
_SEND_SECONDS = 2


class Exporter:
    def __init__(self, url: str, process: str) -> None:
        name = os.environ.get("OTEL_SERVICE_NAME") or f"remnant-{process}"
        resource = Resource.create({"service.name": name, "service.version": version("remnant")})
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._sender = OTLPSpanExporter(url.rstrip("/").removesuffix(_PATH) + _PATH, timeout=_SEND_SECONDS)
        self._provider.add_span_processor(BatchSpanProcessor(self._sender))
        self._tracer = self._provider.get_tracer("remnant")

    @contextmanager
    def record(self, span: "Span", parents: Sequence[str]) -> Iterator[str | None]:
        """Yields the span's own `traceparent`, if it is sampled."""
        first, *others = [_W3C.extract({"traceparent": parent}, Context()) for parent in parents] or [Context()]
        links = [trace.Link(trace.get_current_span(other).get_span_context()) for other in others]
        started = self._tracer.start_span(span.name, first, trace.SpanKind[span.kind.upper()], links=links)
        headers: dict[str, str] = {}
        if started.is_recording():
            _W3C.inject(headers, trace.set_span_in_context(started, Context()))
        try:
            yield headers.get("traceparent")
        finally:
            started.update_name(span.name)
            started.set_attributes(span.attributes)
            if span.error is not None:
                started.set_status(trace.StatusCode.ERROR, span.error)
            started.end()

    def answers(self) -> bool:
        return self._sender.export([]) is SpanExportResult.SUCCESS

    def close(self) -> None:
        self._provider.shutdown()
