"""What callers send to the episode routes."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any
from uuid import UUID

from msgspec import Meta, Struct

from remnant_core import limits
from remnant_core.episodes.details import MOST_TAGS, Command, Path
from remnant_core.episodes.model import Outcome, Role
from remnant_core.fields import Id, Label, Metadata, Request
from remnant_core.scopes import Listing, Scope, ScopeIds


class Priority(StrEnum):
    LIVE = "live"
    BULK = "bulk"


class Message(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """A chat message in OpenAI's shape. That shape keeps growing, so other fields are passed over."""

    role: Role
    content: str | list[dict[str, Any] | str] | None = None
    name: Label | None = None
    id: Id | None = None
    refusal: str | None = None
    tool_calls: list[dict[str, Any]] | None = None
    function_call: dict[str, Any] | None = None


class NewEpisode(ScopeIds, kw_only=True, frozen=True):
    content: str | None = None
    messages: Annotated[list[Message], Meta(max_length=limits.MESSAGES)] | None = None
    scope: Scope = Scope.USER
    extract: bool = True
    priority: Priority = Priority.LIVE
    role: Role = Role.USER
    speaker: Label | None = None
    occurred_at: datetime | None = None
    outcome: Outcome = Outcome.UNKNOWN
    kind: Label | None = None
    title: Label | None = None
    tags: Annotated[list[Label], Meta(max_length=MOST_TAGS)] = []
    source: Path | None = None
    files_changed: Annotated[list[Path], Meta(max_length=limits.REFERENCES)] = []
    commands_run: Annotated[list[Command], Meta(max_length=limits.REFERENCES)] = []
    memories_used: Annotated[list[UUID], Meta(max_length=limits.REFERENCES)] = []
    metadata: Metadata = {}
    idempotency_key: Id | None = None


class NewEpisodes(Request, frozen=True):
    episodes: Annotated[list[NewEpisode], Meta(min_length=1, max_length=limits.BATCH_ITEMS)]


class ConsolidatedMark(Request, frozen=True):
    semantic_ids: Annotated[list[UUID], Meta(max_length=limits.REFERENCES)] = []


class EpisodeQuery(Listing, kw_only=True, frozen=True):
    outcome: Outcome | None = None
    consolidated: bool | None = None
    since: datetime | None = None
    until: datetime | None = None
    kind: Label | None = None
    title: Label | None = None
    tags: Annotated[Label, Meta(description="One tag.")] | None = None
    source: Path | None = None
    files_changed: Annotated[Path, Meta(description="One file.")] | None = None
    commands_run: Annotated[Command, Meta(description="One command.")] | None = None
    memories_used: Annotated[UUID, Meta(description="One episode or fact.")] | None = None
