"""The ASGI application: Qdrant's REST routes, as far as the vector store calls them."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qs

import msgspec
import qdrant_edge as edge
from msgspec.json import decode

from remnant_cli.edge import translate, wire
from remnant_cli.edge.notices import notice
from remnant_cli.edge.shards import Shards

Message = dict[str, Any]

_PATH = re.compile(r"/collections/([\w-][\w.-]{0,127})(/.*)?", re.ASCII)
# Every write is applied before it is answered, and the client keeps its own time.
_PARAMETERS = {"wait", "timeout"}
_APPLIED = {"status": "completed"}


class Routes:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def __call__(
        self, scope: Message, receive: Callable[[], Awaitable[Message]], send: Callable[[Message], Awaitable[None]]
    ) -> None:
        pieces, more = [], True
        while more:
            message = await receive()
            pieces.append(message.get("body", b""))
            more = message.get("more_body", False)
        status, answer = await self._answer(scope, b"".join(pieces))
        body = msgspec.json.encode(answer)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Message, body: bytes) -> tuple[int, Message]:
        try:
            query = scope["query_string"].decode("latin-1")
            if query and (unknown := parse_qs(query).keys() - _PARAMETERS):
                raise wire.Refused(400, f"Edge does not take the parameter `{min(unknown)}`.")
            return 200, {"result": await self._route(scope["method"], scope["path"], body), "status": "ok"}
        except wire.Refused as error:
            return error.status, {"status": {"error": str(error)}}
        except (msgspec.DecodeError, ValueError) as error:
            return 400, {"status": {"error": f"Edge does not take this request: {error}"}}
        except Exception as error:
            # The engine has one class for all of its errors. It is given no text, so its messages hold none.
            notice("request_failed", "error", path=scope["path"], error=str(error)[:300])
            blames_request = str(error).startswith(("Vector dimension error", "Wrong input", "Not existing vector"))
            return 400 if blames_request else 500, {"status": {"error": str(error)}}

    async def _route(self, method: str, path: str, body: bytes) -> object:
        if (method, path) == ("GET", "/readyz"):
            return True
        if (parts := _PATH.fullmatch(path)) is None:
            raise _not_served(method, path)
        name, route = parts[1], f"{method} {parts[2] or '/'}"
        match route:
            case "POST /points/query/batch":
                return self._query(name, decode(body, type=wire.QueryBatch))
            case "POST /points/scroll":
                collection = self._shards[name]
                request = translate.scroll(decode(body, type=wire.Scroll), collection.indexed)
                records, offset = collection.shard.scroll(request)
                return {"points": _records(records), "next_page_offset": offset}
            case "POST /points":
                wanted = decode(body, type=wire.Retrieve)
                return _records(self._shards[name].shard.retrieve(list(wanted.ids), wanted.with_payload, False))
            case "GET /exists":
                return {"exists": name in self._shards}
        async with self._shards.writing:
            return await self._write(name, route, body)

    async def _write(self, name: str, route: str, body: bytes) -> object:
        match route:
            case "PUT /points":
                self._shards[name].update(translate.upsert(decode(body, type=wire.Upsert)))
            case "POST /points/delete":
                collection = self._shards[name]
                collection.update(translate.delete(decode(body, type=wire.Delete), collection.indexed))
            case "PUT /index":
                collection, request = self._shards[name], decode(body, type=wire.CreateIndex)
                collection.update(translate.index(request))
                collection.indexed.add(request.field_name)
            case "PUT /":
                self._shards.create(name, decode(body, type=wire.CreateCollection))
                return True
            case "PATCH /":
                decode(body, type=wire.UpdateCollection)
                await self._shards.compact(name)
                return True
            case "DELETE /":
                return self._shards.drop(name)
            case _:
                raise _not_served(*route.split(" ", 1))
        return _APPLIED

    def _query(self, name: str, batch: wire.QueryBatch) -> list[Message]:
        collection = self._shards[name]
        requests = [translate.query(search, collection.indexed) for search in batch.searches]
        # The vector store reads no hit's id or version, and making them would cost more than the rest.
        return [
            {"points": [{"score": point.score, "payload": point.payload} for point in points]}
            for points in collection.shard.query_batch(edge.QueryBatchRequest(requests))
        ]


def _records(records: list[edge.Record]) -> list[Message]:
    return [{"id": record.id, "payload": record.payload} for record in records]


def _not_served(method: str, path: str) -> wire.Refused:
    # Not 404, which would say that the collection is missing.
    return wire.Refused(405, f"Edge does not serve {method} {path}.")
