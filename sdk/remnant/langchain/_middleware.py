"""Memory for an agent made by `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import ensure_config
from langgraph.runtime import Runtime

from remnant._link import Link, LinkOptions, Said, last_turn, question

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class RemnantMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Adds memories to the system message of each model call, and stores the turn when the agent has finished.

    The memories never enter the agent's state, so no checkpoint keeps a copy that an erasure would miss.
    """

    def __init__(self, **options: Unpack[LinkOptions]) -> None:
        self._link = Link.of(options)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        return handler(self._with_memories(request))

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        return await handler(await asyncio.to_thread(self._with_memories, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self._link_for(runtime).store(last_turn(_words(state["messages"])))

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _with_memories(self, request: Request) -> Request:
        if not (prompt := self._link_for(request.runtime).prompt(question(_words(request.messages)))):
            return request
        if (system := request.system_message) is None:
            return request.override(system_message=SystemMessage(prompt))
        own = system.content  # blocks may carry a provider's cache marks, so they stay as they are
        content = f"{own}\n\n{prompt}" if isinstance(own, str) else [*own, {"type": "text", "text": prompt}]
        return request.override(system_message=system.model_copy(update={"content": content}))

    def _link_for(self, runtime: Runtime[Any]) -> Link:
        """One agent serves many users, so the ids of a run come before those of the middleware."""
        context, configured = runtime.context, ensure_config().get("configurable", {})
        ids: dict[str, Any] = {"session_id": self._link.session_id or configured.get("thread_id")}
        for name in ("user_id", "session_id", "project_id"):
            given = context.get(name) if isinstance(context, Mapping) else getattr(context, name, None)
            if (value := configured.get(name) if given is None else given) is not None:
                ids[name] = value
        texts: dict[str, Any] = {name: str(value) for name, value in ids.items() if value is not None}
        return replace(self._link, **texts)


def _words(messages: Iterable[BaseMessage]) -> Iterator[Said]:
    """What the user and the model said. A summary of the history poses as the user's message, and is left out."""
    for message in messages:
        if isinstance(message, AIMessage):
            yield Said("assistant", str(message.text), message.id)
        elif isinstance(message, HumanMessage) and message.additional_kwargs.get("lc_source") != "summarization":
            yield Said("user", str(message.text), message.id, message.name)
