"""Who sees a memory, and which stream it belongs to."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from remnant_core.errors import Invalid
from remnant_core.fields import Id, Label, Order, Page, Request, SessionId

DEFAULT_ID = "default"


class Scope(StrEnum):
    USER = "user"
    SESSION = "session"
    PROFILE = "profile"
    AGENT = "agent"
    PROJECT = "project"
    TASK = "task"
    DOCUMENT = "document"

    @property
    def personal(self) -> bool:
        """Whether one user alone sees it."""
        return self in (Scope.USER, Scope.SESSION, Scope.PROFILE)


class ScopeIds(Request, kw_only=True, frozen=True):
    """The ids as a request gives them, before defaults and the key's own ids are filled in."""

    agent_id: Id | None = None
    user_id: Id | None = None
    session_id: SessionId | None = None
    project_id: Id | None = None
    task_id: Id | None = None
    document_id: Id | None = None


class Listing(Page, kw_only=True, frozen=True):
    """What listings of episodes and of facts share. Here every id is an optional filter."""

    agent_id: Id | None = None
    user_id: Id | None = None
    session_id: SessionId | None = None
    project_id: Id | None = None
    task_id: Id | None = None
    document_id: Id | None = None
    scope: Scope | None = None
    domain: Label | None = None
    order: Order = Order.NEWEST


class Address(Struct, kw_only=True, frozen=True):
    """The ids of a write or a retrieval, complete."""

    agent_id: str
    user_id: str = DEFAULT_ID
    session_id: str | None = None
    project_id: str = DEFAULT_ID
    task_id: str | None = None
    document_id: str | None = None

    @property
    def address(self) -> "Address":
        """These ids alone, without the rest of the episode or fact that has them."""
        return Address(**{field: getattr(self, field) for field in Address.__struct_fields__})

    def ids_of(self, scope: Scope) -> dict[str, Any]:
        """The ids that decide who sees this scope, by their names."""
        return {field: getattr(self, field) for field in _SEEN_BY[scope]}

    def impersonal(self, scope: Scope) -> "Address":
        """Just the ids that the scope needs. What is filed so is not erased with any one writer of a shared scope."""
        return Address(**{"agent_id": "", "user_id": ""} | self.ids_of(scope))

    def audience(self, scope: Scope) -> tuple[str, ...]:
        """What a request must share with a memory of this scope to see it."""
        ids = []
        for field in _SEEN_BY[scope]:
            if (value := getattr(self, field)) is None:
                raise Invalid(f"The scope '{scope}' needs a {field}.")
            ids.append(value)
        return (scope.value, *ids)

    def owner(self, scope: Scope) -> tuple[str, ...]:
        """The owner of the stream that holds this scope."""
        return self.audience(Scope.USER if scope is Scope.SESSION else scope)

    def scopes(self) -> list[Scope]:
        """Every scope that these ids match."""
        return [scope for scope, fields in _SEEN_BY.items() if all(getattr(self, field) for field in fields)]


_SEEN_BY = {
    Scope.USER: ("agent_id", "user_id"),
    Scope.SESSION: ("agent_id", "user_id", "session_id"),
    Scope.PROFILE: ("user_id",),
    Scope.AGENT: ("agent_id",),
    Scope.PROJECT: ("project_id",),
    Scope.TASK: ("task_id",),
    Scope.DOCUMENT: ("document_id",),
}
