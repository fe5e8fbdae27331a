"""The two clients. They differ only in their transport."""

from collections.abc import Mapping
from typing import Any, Self

from remnant._calls import Call
from remnant._operations import Operations, Transport, operation
from remnant._transport import Awaiting, Blocking, http_options


class Client(Operations[Transport]):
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
