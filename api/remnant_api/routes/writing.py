"""What the routes that write share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from remnant_api.reading import read_value
from remnant_api.request import ApiRequest
from remnant_core.episodes.requests import NewEpisode
from remnant_core.errors import BatchRefused, Invalid
from remnant_core.facts.requests import NewFact
from remnant_core.fields import Id, Request

Write = TypeVar("Write", NewEpisode, NewFact)


class _KeyHeader(Request, frozen=True):
    idempotency_key: Id


def _header_key(request: ApiRequest) -> str | None:
    header = request.headers.get("idempotency-key")
    if header is None:
        return None
    text = header.encode("latin-1").decode(errors="surrogateescape")
    return read_value({"idempotency_key": text}, _KeyHeader).idempotency_key


def with_header_key(request: ApiRequest, data: Write) -> Write:
    key = _header_key(request)
    if key is not None and data.idempotency_key not in (None, key):
        raise Invalid("The Idempotency-Key header and the field idempotency_key differ. Give one of them.")
    return data if key is None else replace(data, idempotency_key=key)


def with_header_keys(request: ApiRequest, items: list[Write]) -> list[Write]:
    """On a batch, the header gives a key to each item that has none, by its place."""
    key = _header_key(request)
    if key is None:
        return items
    return [replace(item, idempotency_key=item.idempotency_key or f"{key}#{n}") for n, item in enumerate(items)]


@contextmanager
def as_single() -> Iterator[None]:
    """One item is written as a batch of one, and refused in its own words."""
    try:
        yield
    except BatchRefused as refusal:
        raise refusal.first from None
