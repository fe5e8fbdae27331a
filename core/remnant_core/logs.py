"""Structured logs on standard error. They hold ids, counts and times: never memory content, never keys."""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import Processor

from remnant_core.errors import RemnantError
from remnant_core.settings import Settings


def describe(error: BaseException) -> str:
    """A line about an error that is safe to keep. Other libraries' messages may quote content, so they are left out."""
    if isinstance(error, RemnantError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "remnant" in frame.filename and "site-packages/litestar" not in frame.filename]
    places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed((ours or frames)[-3:]))
    return f"{type(error).__name__} at {places}" if places else type(error).__name__


class _LibraryHandler(logging.Handler):
    """Passes on other libraries' warnings without their arguments or tracebacks, which may quote content."""

    def emit(self, record: logging.LogRecord) -> None:
        error = {"error": describe(record.exc_info[1])} if record.exc_info and record.exc_info[1] else {}
        structlog.get_logger().warning(str(record.msg).partition("\n")[0][:200], library=record.name, **error)


def configure(settings: Settings, process: str) -> None:
    renderer: Processor = structlog.processors.JSONRenderer()
    if settings.log_format == "text":
        renderer = structlog.dev.ConsoleRenderer(colors=False)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            lambda _logger, _method, entry: {"process": process, **entry},
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_LibraryHandler()], level=logging.WARNING, force=True)
