"""Servers differ in which parts of OpenAI's protocol they take. A dialect is the parts that one has not refused."""

import re
from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace


class Prompt(Struct, frozen=True):
    """Our instructions and the users' text travel apart: `data` is JSON, in which that text is only ever a string."""

    name: str
    instructions: str
    data: str
    schema: dict[str, Any]

    @property
    def key(self) -> str:
        """The field by which an answer is known."""
        return str(self.schema["required"][0])


class Format(StrEnum):
    JSON_SCHEMA = "json_schema"
    JSON_OBJECT = "json_object"
    NONE = "none"


class Dialect(Struct, frozen=True):
    format: Format = Format.JSON_SCHEMA
    limit_field: str = "max_tokens"
    temperature: bool = True
    system_role: bool = True

    def request(self, prompt: Prompt, reply_tokens: int) -> dict[str, Any]:
        messages = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.data}]
        if not self.system_role:
            messages = [{"role": "user", "content": f"{prompt.instructions}\n\n{prompt.data}"}]
        request: dict[str, Any] = {"messages": messages, self.limit_field: reply_tokens}
        if self.temperature:
            request["temperature"] = 0
        if self.format is Format.JSON_SCHEMA:
            schema = {"name": prompt.name, "strict": True, "schema": prompt.schema}
            request["response_format"] = {"type": self.format.value, "json_schema": schema}
        elif self.format is Format.JSON_OBJECT:
            request["response_format"] = {"type": self.format.value}
        return request

    def after(self, complaint: str) -> "Dialect | None":
        """What to try after a refusal. Their wording varies, so one that names nothing is put down to the format."""
        if self.limit_field == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit_field="max_completion_tokens")
        if self.temperature and "temperature" in complaint:
            return replace(self, temperature=False)
        if self.system_role and re.search(r"system\W+(?:role|message|prompt)|role\W+system|developer instr", complaint):
            return replace(self, system_role=False)
        simpler = list(Format)[list(Format).index(self.format) + 1 :]
        return replace(self, format=simpler[0]) if simpler else None
