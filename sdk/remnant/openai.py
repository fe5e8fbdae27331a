"""One call that retrieves, generates and stores, for the `openai` package's clients."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, cast, overload

try:
    from openai import AsyncOpenAI, AsyncStream, OpenAI, Stream
    from openai.types.chat import ChatCompletion, ChatCompletionChunk
except ModuleNotFoundError as missing:
    raise ImportError('remnant.openai needs OpenAI: install the SDK with its "openai" extra.') from missing

from remnant._link import Link, LinkOptions, Said, last_turn, question

__all__ = ["aturn", "turn"]


@overload
def turn(llm: OpenAI, *, stream: Literal[False] = False, **options: Any) -> ChatCompletion: ...
@overload
def turn(llm: OpenAI, *, stream: Literal[True], **options: Any) -> Iterator[ChatCompletionChunk]: ...
def turn(llm: OpenAI, *, stream: bool = False, **options: Any) -> ChatCompletion | Iterator[ChatCompletionChunk]:
    """`llm.chat.completions.create`, with memory. What is not one of Remnant's options goes to that method.

    A streamed turn is stored when the stream ends or is closed.
    """
    exchange = _Exchange(options)
    request = exchange.request()
    if stream:
        return _relay(llm.chat.completions.create(**request, stream=True), exchange)
    completion: ChatCompletion = llm.chat.completions.create(**request)
    exchange.finish(completion)
    return completion


@overload
async def aturn(llm: AsyncOpenAI, *, stream: Literal[False] = False, **options: Any) -> ChatCompletion: ...
@overload
async def aturn(llm: AsyncOpenAI, *, stream: Literal[True], **options: Any) -> AsyncIterator[ChatCompletionChunk]: ...
async def aturn(
    llm: AsyncOpenAI, *, stream: bool = False, **options: Any
) -> ChatCompletion | AsyncIterator[ChatCompletionChunk]:
    """`turn`, awaited."""
    exchange = _Exchange(options)
    request = await asyncio.to_thread(exchange.request)
    if stream:
        return _arelay(await llm.chat.completions.create(**request, stream=True), exchange)
    completion: ChatCompletion = await llm.chat.completions.create(**request)
    await asyncio.to_thread(exchange.finish, completion)
    return completion


class _Exchange:
    def __init__(self, options: dict[str, Any]) -> None:
        own = {name: options.pop(name) for name in LinkOptions.__annotations__ if name in options}
        self._link = Link.of(cast(LinkOptions, own))
        if isinstance(messages := options.pop("messages", None), str | Mapping | None):
            raise TypeError("Give messages: a list of chat messages in OpenAI's shape.")
        self._options = options
        self._messages = list(messages)
        self._history = list(_words(self._messages))
        self._reply: list[str] = []

    def request(self) -> dict[str, Any]:
        """The caller's list is left as it is, so that the memories do not pile up in its history."""
        messages = list(self._messages)
        if prompt := self._link.prompt(question(self._history)):
            # Many servers take one system message only, and only at the start.
            if messages and (first := _fields(messages[0])).get("role") in ("system", "developer"):
                own = first.get("content") or ""
                content = f"{own}\n\n{prompt}" if isinstance(own, str) else [*own, {"type": "text", "text": prompt}]
                messages[0] = {**first, "content": content}
            else:
                messages.insert(0, {"role": "system", "content": prompt})
        return {**self._options, "messages": messages}

    def hear(self, chunk: ChatCompletionChunk) -> None:
        self._reply += [
            choice.delta.content or "" for choice in chunk.choices or () if not choice.index and choice.delta
        ]

    def finish(self, completion: ChatCompletion | None = None) -> None:
        if completion and completion.choices:
            self._reply = [completion.choices[0].message.content or ""]
        # Whatever the model has answered before, if only with a tool call, was stored then.
        asked = last_turn(self._history)
        unanswered = asked if all(said.role == "user" for said in asked) else []
        self._link.store([*unanswered, Said("assistant", "".join(self._reply))])


def _relay(chunks: Stream[ChatCompletionChunk], exchange: _Exchange) -> Iterator[ChatCompletionChunk]:
    """A stream that breaks stores nothing, since its turn will be tried again. One that the caller stops is kept."""
    with chunks, suppress(GeneratorExit):
        for chunk in chunks:
            exchange.hear(chunk)
            yield chunk
    exchange.finish()


async def _arelay(chunks: AsyncStream[ChatCompletionChunk], exchange: _Exchange) -> AsyncIterator[ChatCompletionChunk]:
    async with chunks:
        with suppress(GeneratorExit):
            async for chunk in chunks:
                exchange.hear(chunk)
                yield chunk
    await asyncio.to_thread(exchange.finish)


def _fields(message: Any) -> Mapping[str, Any]:
    """A history holds dicts, and the package's own objects for the model's replies."""
    return message if isinstance(message, Mapping) else dict(message)


def _words(messages: Iterable[Any]) -> Iterator[Said]:
    for message in map(_fields, messages):
        if message.get("role") in ("user", "assistant"):
            content = message.get("content") or ""
            text = (
                content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)
            )
            yield Said(message["role"], text, name=message.get("name"))
