"""Remnant as the `Memory` of an AutoGen agent."""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar, Unpack

try:
    from autogen_core import CancellationToken, Component
    from autogen_core.memory import Memory, MemoryContent, MemoryMimeType, MemoryQueryResult, UpdateContextResult
    from autogen_core.model_context import ChatCompletionContext, ChatCompletionContextState
    from autogen_core.models import AssistantMessage, LLMMessage, SystemMessage, UserMessage
    from pydantic import BaseModel
except ModuleNotFoundError as missing:
    raise ImportError('remnant.autogen needs AutoGen: install the SDK with its "autogen" extra.') from missing

from remnant._link import Link, LinkOptions, Said, question
from remnant._recalled import Recalled, recalled

__all__ = ["RemnantMemory", "RemnantMemoryConfig"]

T = TypeVar("T")
_BLOCK = "<remnant-memory>"
_SOURCE = "autogen"
_SPOKEN = ("TextMessage", "MultiModalMessage")


class RemnantMemoryConfig(BaseModel, extra="forbid"):
    """What `dump_component` keeps. It holds no key: a loaded memory takes its client from the environment."""

    agent_id: str | None = None
    user_id: str | None = None
    session_id: str | None = None
    project_id: str | None = None
    top_k: int | None = None
    token_budget: int | None = None
    raise_on_outage: bool = False


class RemnantMemory(Memory, Component[RemnantMemoryConfig]):
    """Gives an agent the memories that bear on the latest message."""

    component_config_schema = RemnantMemoryConfig

    def __init__(self, **options: Unpack[LinkOptions]) -> None:
        self._link = Link.of(options)

    async def update_context(self, model_context: ChatCompletionContext) -> UpdateContextResult:
        """The new block takes the place of the last one, which may hold facts that have since changed."""
        state = await model_context.save_state()
        held = ChatCompletionContextState.model_validate(state).messages
        kept = [each for each in held if not (isinstance(each, SystemMessage) and each.content.startswith(_BLOCK))]
        found = await asyncio.to_thread(self._link.recall, question(_words(kept)))
        block = [SystemMessage(content=found.injection_prompt)] if found and found.injection_prompt else []
        # Many models take system messages only at the start, but a context that keeps its tail drops it there.
        for messages in ([*block, *kept], [*kept, *block]):
            await model_context.load_state({**state, **ChatCompletionContextState(messages=messages).model_dump()})
            if not block or block[0] in await model_context.get_messages():
                break
        return UpdateContextResult(memories=_result(memory for memory in recalled(found) if memory.in_prompt))

    async def query(
        self, query: str | MemoryContent, cancellation_token: CancellationToken | None = None, **kwargs: Any
    ) -> MemoryQueryResult:
        """`kwargs` are options of `Remnant.retrieve`, such as `filters` or `as_of`."""
        text = query if isinstance(query, str) else _text(query)
        return _result(recalled(await _run(lambda: self._link.recall(text, **kwargs), cancellation_token)))

    async def add(self, content: MemoryContent, cancellation_token: CancellationToken | None = None) -> None:
        said = Said("user", _text(content))
        await _run(lambda: self._link.store([said], source=_SOURCE, metadata=content.metadata), cancellation_token)

    async def add_turn(self, messages: Iterable[Any], *, user_source: str = "user") -> None:
        """Store the `messages` of a run's result as one episode. AutoGen never shows a memory the agent's reply."""
        turn = [
            Said("user", _parts(each.content), each.id)
            if each.source == user_source
            else Said("assistant", _parts(each.content), each.id, each.source)
            for each in messages
            if each.type in _SPOKEN
        ]
        await asyncio.to_thread(self._link.store, turn, source=_SOURCE)

    async def clear(self) -> None:
        """Erase what AutoGen stored for this agent and user, in this session if there is one."""
        await asyncio.to_thread(self._erase)

    async def close(self) -> None:
        """The client is the caller's, or shared, so it stays open."""

    def _erase(self) -> None:
        with self._link.outage("The memory may not have been cleared."):
            self._link.erase(list(self._link.episodes(source=_SOURCE, session_id=self._link.session_id)))

    def _to_config(self) -> RemnantMemoryConfig:
        return RemnantMemoryConfig.model_validate(self._link, from_attributes=True)

    @classmethod
    def _from_config(cls, config: RemnantMemoryConfig) -> Self:
        return cls(**config.model_dump())


async def _run(work: Callable[[], T], token: CancellationToken | None) -> T:
    if token is not None and token.is_cancelled():
        raise asyncio.CancelledError
    task = asyncio.ensure_future(asyncio.to_thread(work))
    if token is not None:
        token.link_future(task)
    return await task


def _result(memories: Iterable[Recalled]) -> MemoryQueryResult:
    return MemoryQueryResult(
        results=[
            MemoryContent(content=each.text, mime_type=MemoryMimeType.TEXT, metadata=each.metadata) for each in memories
        ]
    )


def _text(memory: MemoryContent) -> str:
    if isinstance(memory.content, str):
        return memory.content
    if isinstance(memory.content, dict):
        return json.dumps(memory.content, ensure_ascii=False)
    raise ValueError("Remnant remembers text and JSON. Describe an image or bytes in words.")


def _parts(content: str | Iterable[object]) -> str:
    return content if isinstance(content, str) else "\n".join(part for part in content if isinstance(part, str))


def _words(messages: Iterable[LLMMessage]) -> Iterator[Said]:
    for message in messages:
        if isinstance(message, UserMessage | AssistantMessage):
            yield Said("user" if isinstance(message, UserMessage) else "assistant", _parts(message.content))
