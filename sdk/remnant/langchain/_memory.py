"""Remnant as the memory of a classic chain."""

from collections.abc import Mapping
from typing import Any

from langchain_classic.base_memory import BaseMemory
from langchain_core.messages import BaseMessage, HumanMessage

from remnant._link import Said
from remnant.langchain._linked import Linked


class RemnantMemory(Linked, BaseMemory, extra="forbid"):
    """Gives a chain what bears on its input, as `relevant_memories`, and stores each turn as one episode."""

    memory_key: str = "relevant_memories"
    input_key: str | None = None
    output_key: str | None = None

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, str]:
        return {self.memory_key: self._link.prompt(self._said(inputs))}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, Any]) -> None:
        turn = {"user": self._said(inputs), "assistant": _pick(outputs, self.output_key, "output")}
        # The service strips its own block too, but the copy in hand need not travel at all.
        if injected := inputs.get(self.memory_key):
            turn = {role: text.replace(injected, "").strip() for role, text in turn.items()}
        self._link.store([Said(role, text) for role, text in turn.items()])

    def clear(self) -> None:
        """Does nothing: callers clear a memory to start a new conversation. To forget, use `client.erasures`."""

    def _said(self, inputs: Mapping[str, Any]) -> str:
        own = {key: value for key, value in inputs.items() if key not in (self.memory_key, "stop")}
        return _pick(own, self.input_key, "input")


def _pick(values: Mapping[str, Any], key: str | None, side: str) -> str:
    """The value named, or the only one, or the one that LangChain calls 'input' or 'output' by custom."""
    if not values:
        return ""
    key = key or (next(iter(values)) if len(values) == 1 else side)
    if key not in values:
        raise ValueError(f"Set RemnantMemory's {side}_key to one of the chain's {side}s: {', '.join(sorted(values))}.")
    return _text(values[key]).strip()


def _text(value: object) -> str:
    if isinstance(value, BaseMessage):
        return str(value.text)
    if isinstance(value, list) and value and all(isinstance(item, BaseMessage) for item in value):
        # A history: its earlier messages were stored in their own turns.
        return _text(value[-1])
    if isinstance(value, list) and all(isinstance(item, dict) and "type" in item for item in value):
        # Content blocks: the text, and none of an inline picture's bytes.
        return str(HumanMessage(value).text)
    return "" if value is None else str(value)
