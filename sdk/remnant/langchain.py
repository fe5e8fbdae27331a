"""Remnant as the memory of a LangChain chain. Needs the `langchain` extra."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

try:
    from langchain_classic.base_memory import BaseMemory
except ModuleNotFoundError as missing:
    raise ImportError('remnant.langchain needs LangChain: install the SDK with its "langchain" extra.') from missing
from langchain_core.messages import BaseMessage, HumanMessage
from pydantic import ConfigDict, Field

from remnant._client import Remnant
from remnant.errors import UnavailableError

__all__ = ["RemnantMemory"]

_log = logging.getLogger("remnant")


class RemnantMemory(BaseMemory):
    """Gives a chain what bears on its input, as `relevant_memories`, and stores each turn as one episode."""

    # A misspelt user_id would file one person's turns with everyone's.
    model_config = ConfigDict(extra="forbid")

    # Someone is waiting for the chain's reply, so the default client gives up early.
    client: Remnant = Field(default_factory=lambda: Remnant(timeout=5, max_retries=1), exclude=True, repr=False)
    agent_id: str | None = None
    user_id: str | None = None
    session_id: str | None = None
    project_id: str | None = None
    top_k: int | None = None
    token_budget: int | None = None
    memory_key: str = "relevant_memories"
    input_key: str | None = None
    output_key: str | None = None
    raise_on_outage: bool = False

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, str]:
        prompt = ""
        if query := self._said(inputs):
            with self._outage("The chain goes on without memories."):
                found = self.client.retrieve(query, top_k=self.top_k, token_budget=self.token_budget, **self._ids())
                prompt = found.injection_prompt
        return {self.memory_key: prompt}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, Any]) -> None:
        turn = {"user": self._said(inputs), "assistant": _pick(outputs, self.output_key, "output")}
        # The service strips its own block too, but the copy in hand need not travel at all.
        if injected := inputs.get(self.memory_key):
            turn = {role: text.replace(injected, "").strip() for role, text in turn.items()}
        if messages := [{"role": role, "content": text} for role, text in turn.items() if text]:
            with self._outage("This turn may not have been stored."):
                self.client.episodes.write(messages=messages, **self._ids())

    def clear(self) -> None:
        """Does nothing: callers clear a memory to start a new conversation. To forget, use `client.erasures`."""

    def _ids(self) -> dict[str, Any]:
        return self.model_dump(include={"agent_id", "user_id", "session_id", "project_id"})

    def _said(self, inputs: Mapping[str, Any]) -> str:
        own = {key: value for key, value in inputs.items() if key not in (self.memory_key, "stop")}
        return _pick(own, self.input_key, "input")

    @contextmanager
    def _outage(self, consequence: str) -> Iterator[None]:
        """Only an outage is passed over. A wrong key or id would never mend itself, so it raises."""
        try:
            yield
        except UnavailableError as error:
            if self.raise_on_outage:
                raise
            _log.warning("%s %s", error, consequence)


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
