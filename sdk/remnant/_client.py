"""The two clients. They differ only in their transport."""

import time
from collections.abc import Mapping
from typing import IO, Any, Self, Unpack

from remnant._agents import Agents
from remnant._calls import Call, given, segment
from remnant._dead_letters import DeadLetters
from remnant._episodes import Episodes
from remnant._erasures import Erasures
from remnant._facts import Conflicts, Facts
from remnant._operations import Operations, Transport, operation
from remnant._transport import Awaiting, Blocking, Download, Poll, http_options
from remnant.errors import NotSettledError
from remnant.types import EventPage, Graph, GraphOptions, Health, Paging, Retrieval, RetrievalOptions, Status


class Client(Operations[Transport]):
    def __init__(self, transport: Transport) -> None:
        self._transport: Transport = transport
        self.agents: Agents[Transport] = Agents(transport)
        self.episodes: Episodes[Transport] = Episodes(transport)
        self.facts: Facts[Transport] = Facts(transport)
        self.conflicts: Conflicts[Transport] = Conflicts(transport)
        self.erasures: Erasures[Transport] = Erasures(transport)
        self.dead_letters: DeadLetters[Transport] = DeadLetters(transport)

    @operation
    def retrieve(self, query: str, **options: Unpack[RetrievalOptions]) -> Call[Retrieval]:
        """The facts and episodes that bear on a query, and the `injection_prompt` made of them."""
        return Call("POST", "/retrieve", Retrieval, given({"query": query, **options}), idempotent=True)

    @operation
    def consolidate(self, *, agent_id: str | None = None, user_id: str | None = None) -> Call[None]:
        """Have facts drawn from new episodes now. It does not wait for them: `wait_until_settled` does."""
        body = given({"agent_id": agent_id, "user_id": user_id})
        return Call("POST", "/consolidate", type(None), body, idempotent=True)

    @operation
    def status(self, *, agent_id: str | None = None, user_id: str | None = None) -> Call[Status]:
        """How much background work is `pending`, and how much has `failed`."""
        return Call("GET", "/status", Status, params={"agent_id": agent_id, "user_id": user_id})

    @operation
    def wait_until_settled(
        self, *, agent_id: str | None = None, user_id: str | None = None, timeout: float = 60.0
    ) -> Poll[Status]:
        """Wait until nothing is pending, or raise `NotSettledError`. Work that was set aside shows in `failed`."""
        started = time.monotonic()

        def pause(status: Status) -> float | None:
            if not status.pending:
                return None
            waited = time.monotonic() - started
            if waited >= timeout:
                raise NotSettledError(f"Still {status.pending} pending after {timeout:g} s. Are the workers running?")
            return min(0.02 + waited / 10, 1.0, timeout - waited)

        return Poll(Call("GET", "/status", Status, params={"agent_id": agent_id, "user_id": user_id}), pause)

    @operation
    def graph(self, agent_id: str, **options: Unpack[GraphOptions]) -> Call[Graph]:
        """An agent's episodes, facts and entities with their edges; or those within `hops` of one `node`."""
        return Call("GET", f"/graph/{segment(agent_id)}", Graph, params=options)

    @operation
    def events(
        self, *, agent_id: str | None = None, user_id: str | None = None, **page: Unpack[Paging]
    ) -> Call[EventPage]:
        """One page of the log. Events hold ids and times, never content."""
        return Call("GET", "/events", EventPage, params={"agent_id": agent_id, "user_id": user_id, **page})

    @operation
    def export(self, file: IO[bytes], *, agent_id: str | None = None, user_id: str | None = None) -> Download[None]:
        """Write the tenant, or one agent's or user's part, to a binary file as JSON Lines. Needs an admin key."""
        return Download(Call("GET", "/export", type(None), params={"agent_id": agent_id, "user_id": user_id}), file)

    @operation
    def health(self) -> Call[Health]:
        """The state of each part. A service that is up but cannot serve says so here, and raises nothing."""
        return Call("GET", "/health", Health, at_root=True, answers=(503,))

    @operation
    def request(
        self,
        method: str,
        path: str,
        *,
        json: object = None,
        params: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
        idempotent: bool = False,
    ) -> Call[Any]:
        """Call any route under /api/v1, and return its JSON.

        Unless it is a GET or you vouch that it is `idempotent`, it is sent again only where it cannot have arrived.
        """
        return Call(method.upper(), path, object, json, params or {}, headers or {}, idempotent)


class Remnant(Client[Blocking]):
    """The blocking client. Threads can share one.

    `url` and `api_key` default to REMNANT_API_URL and REMNANT_API_KEY. `timeout` is in seconds, for each attempt.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = 30.0, max_retries: int = 3
    ) -> None:
        super().__init__(Blocking(http_options(url, api_key, timeout), max_retries))

    def close(self) -> None:
        self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class AsyncRemnant(Client[Awaiting]):
    """The asyncio client: `Remnant`'s arguments and methods, awaited. Use each within one event loop."""

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = 30.0, max_retries: int = 3
    ) -> None:
        super().__init__(Awaiting(http_options(url, api_key, timeout), max_retries))

    async def close(self) -> None:
        await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()
