"""Field types that requests share. The API's reader treats each by its annotation."""

from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta, Struct, json

from remnant_core import limits
from remnant_core.errors import TooLarge

# Compared exactly, so text that would need cleaning is refused, never altered.
OPAQUE = Meta(extra={"opaque": True})

Id = Annotated[str, Meta(min_length=1, max_length=limits.ID_CHARS), OPAQUE]
SessionId = Annotated[str, Meta(max_length=limits.ID_CHARS, description="Empty means none."), OPAQUE]
Label = Annotated[str, Meta(max_length=limits.ID_CHARS)]
Share = Annotated[float, Meta(ge=0, le=1)]
Metadata = dict[str, Any]


class Request(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Input from a caller. An unknown field is refused, so that a misspelt id cannot misfile a memory."""


class Order(StrEnum):
    NEWEST = "newest"
    OLDEST = "oldest"


class Page(Request, kw_only=True, frozen=True):
    limit: Annotated[int, Meta(ge=1, le=limits.PAGE_ITEMS)] = 100
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0


def check_metadata(metadata: Metadata) -> None:
    if metadata and len(json.encode(metadata)) > limits.METADATA_BYTES:
        raise TooLarge(f"The metadata is over the limit of {limits.METADATA_BYTES} bytes.")
