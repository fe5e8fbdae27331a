"""What a tool is, and how a call's arguments become its request."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec
from msgspec.structs import replace

from remnant_api.mcp.connection import Connection, usual_scope
from remnant_api.reading import read_value
from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.errors import BatchRefused
from remnant_core.fields import Request
from remnant_core.scopes import ScopeIds

if TYPE_CHECKING:
    from remnant_api.services import Services

Arguments = TypeVar("Arguments", bound=Request)
# Every word of a schema is paid for in the model's context. A refusal names these limits when they matter.
_UNSAID = ("title", "minLength", "maxLength", "maxItems")


class Effect(Enum):
    READS = auto()
    ADDS = auto()
    REMOVES = auto()


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    name: str
    description: str
    effect: Effect
    arguments: type[Arguments]
    run: Callable[["Services", Caller, Arguments], Awaitable[object]]
    unlisted: tuple[str, ...] = ()  # arguments that only the connection is expected to supply

    def is_open_to(self, caller: Caller) -> bool:
        return self.effect is Effect.READS or caller.role is not KeyRole.READ

    @cached_property
    def schema(self) -> dict[str, Any]:
        (own,), parts = msgspec.json.schema_components([self.arguments], ref_template="{name}")
        schema = _plain(own, parts)
        schema.pop("description", None)
        listed = {name: field for name, field in schema["properties"].items() if name not in self.unlisted}
        return schema | {"properties": dict(sorted(listed.items(), key=lambda item: item[0] not in schema["required"]))}

    async def call(self, services: "Services", caller: Caller, connection: Connection, given: dict[str, Any]) -> object:
        if self.effect is not Effect.READS:
            caller.require(KeyRole.WRITE, f"The tool {self.name}")
        try:
            result = await self.run(services, caller, self._read(caller, connection, given))
        except BatchRefused as refusal:
            raise refusal.first from None
        if self.effect is not Effect.READS:
            services.wakeups.wake()
        return result

    def _read(self, caller: Caller, connection: Connection, given: dict[str, Any]) -> Arguments:
        fields = self.arguments.__struct_fields__
        given = {name: value for name, value in given.items() if value is not None}
        defaults = {name: value for name, value in connection.ids(caller).items() if name in fields}
        arguments = read_value(defaults | given, self.arguments)
        if isinstance(arguments, ScopeIds) and "scope" in fields and "scope" not in given:
            scope: dict[str, Any] = {"scope": usual_scope(caller, arguments)}
            return replace(arguments, **scope)
        return arguments


def _plain(schema: dict[str, Any], parts: dict[str, Any]) -> dict[str, Any]:
    """Without references, or unions with null, which several models' APIs refuse."""
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    inner = parts[schema["$ref"]] if "$ref" in schema else options[0] if len(options) == 1 else None
    if inner is not None:
        return _plain(inner | {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}, parts)
    plain = {key: value for key, value in schema.items() if key not in _UNSAID and (key != "default" or value)}
    if "enum" in plain:
        plain["type"] = "string"
    if "items" in plain:
        plain["items"] = _plain(plain["items"], parts)
    if "properties" in plain:
        plain["properties"] = {name: _plain(field, parts) for name, field in plain["properties"].items()}
    return plain
