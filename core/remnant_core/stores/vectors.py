"""The vector store: one adapter over `qdrant-client`, for a Qdrant server and for the Edge process alike."""

import re
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from itertools import chain, islice
from typing import Any
from uuid import UUID, uuid4

import httpx
import msgspec
from qdrant_client import AsyncQdrantClient, models
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.maintenance.model import model_changed
from remnant_core.settings import Settings
from remnant_core.stores.points import Hit, Point, Search, Sparse, Stored, point_id
from remnant_core.stores.vector_client import edge_client, edge_socket, server_client, translated
from remnant_core.stores.vector_queries import (
    DENSE,
    INDEXES,
    SERVER_INDEXES,
    SPARSE,
    Json,
    by_shelf,
    having,
    to_point,
    to_query,
)
from remnant_core.stores.vector_socket import Answer, SocketTransport

# A point with no vector, written last in set-up. It goes whenever the collection or all of its points go.
_MARKER = str(UUID(int=0))
_POINTS_A_WRITE = 256
_POINTS_A_PAGE = 2000
_CONNECT_SECONDS = 1
_READ_SECONDS = 2
_COMPACT_SECONDS = 3600
_OLDEST_SERVER = (1, 19)  # the first to count IDF within a filter


class _Chunk(msgspec.Struct, gc=False):
    item: UUID
    chunk: int
    stamp: str = ""


class _Scored(msgspec.Struct, gc=False):
    score: float
    payload: _Chunk


class _Answer(msgspec.Struct):
    points: list[_Scored]


class _Answers(msgspec.Struct):
    result: list[_Answer]


class Vectors:
    _indexes = INDEXES
    _has_graph = False
    _marker_ordering: models.WriteOrdering | None = None

    def __init__(self, client: AsyncQdrantClient, collection: str) -> None:
        self._client = client
        self._collection = collection
        self._shards: int | None = None
        self._replicas: int | None = None

    async def close(self) -> None:
        await self._client.close()

    async def ping(self) -> None:
        with translated():
            await self._client.retrieve(self._collection, [_MARKER], with_payload=False, timeout=_READ_SECONDS)

    async def prepare(self, model: str, dimensions: int) -> str:
        """Set the collection up if need be. The id that this returns changes whenever the collection starts empty."""
        with translated():
            exists = await self._client.collection_exists(self._collection)
            marker = await self._marker() if exists else None
            if marker is None:
                marker = await self._set_up(model, dimensions, exists)
        if (marker["model"], marker["dimensions"]) != (model, dimensions):
            raise model_changed(
                f"{marker['model']} ({marker['dimensions']} dimensions)", f"{model} ({dimensions} dimensions)"
            )
        return str(marker["id"])

    async def drop(self) -> None:
        with translated():
            await self._client.delete_collection(self._collection)

    async def compact(self) -> None:
        """Edge rewrites its files without what was deleted. A server only wakes its optimizers."""
        with translated():
            await self._client.update_collection(
                self._collection, optimizers_config=models.OptimizersConfigDiff(), timeout=_COMPACT_SECONDS
            )

    async def upsert(self, points: Sequence[Point]) -> None:
        for start in range(0, len(points), _POINTS_A_WRITE):
            batch = [to_point(point) for point in points[start : start + _POINTS_A_WRITE]]
            with translated():
                await self._client.upsert(self._collection, batch)

    async def delete(self, item_ids: Iterable[UUID]) -> None:
        """Every chunk of these items."""
        if items := [str(item_id) for item_id in item_ids]:
            with translated():
                await self._client.delete(self._collection, having("item", items))

    async def delete_chunks(self, chunks: Iterable[tuple[UUID, int]]) -> None:
        ids: list[models.ExtendedPointId] = [str(point_id(item_id, chunk)) for item_id, chunk in chunks]
        if ids:
            with translated():
                await self._client.delete(self._collection, models.PointIdsList(points=ids))

    async def stored(self, stream_id: UUID) -> list[Stored]:
        stream = having("stream", [str(stream_id)])
        found: list[Stored] = []
        offset = None
        while True:
            with translated():
                page, offset = await self._client.scroll(
                    self._collection, stream, _POINTS_A_PAGE, offset=offset, with_payload=["item", "chunk", "stamp"]
                )
            chunks = msgspec.convert([record.payload for record in page], list[_Chunk])
            found += [Stored(chunk.item, chunk.chunk, chunk.stamp) for chunk in chunks]
            if offset is None:
                return found

    async def search(self, searches: Sequence[Search]) -> list[list[Hit]]:
        """The hits of each search, best first, in one round trip. Ids settle the order of equal scores."""
        asked = {
            index: to_query(search, has_graph=self._has_graph)
            for index, search in enumerate(searches)
            if _can_match(search)
        }
        hits: list[list[Hit]] = [[] for _ in searches]
        if asked:
            with translated():
                answers = await self._query(list(asked.values()))
            for index, answer in zip(asked, answers, strict=True):
                hits[index] = [Hit(point.payload.item, point.payload.chunk, point.score) for point in answer.points]
                hits[index].sort(key=_rank)
        return hits

    async def _query(self, searches: list[Json]) -> list[_Answer]:
        requests = [models.QueryRequest.model_validate(search) for search in searches]
        answers = await self._client.query_batch_points(self._collection, requests, timeout=_READ_SECONDS)
        return msgspec.convert(answers, list[_Answer], from_attributes=True)

    async def _marker(self) -> dict[str, Any] | None:
        records = await self._client.retrieve(self._collection, [_MARKER])
        return records[0].payload if records else None

    async def _set_up(self, model: str, dimensions: int, exists: bool) -> dict[str, Any]:
        if not exists:
            await self._create(dimensions)
        await self._index()
        payload = {"id": str(uuid4()), "model": model, "dimensions": dimensions}
        # Of several processes that set up at once, the first one's marker stands.
        await self._client.upsert(
            self._collection,
            [models.PointStruct(id=_MARKER, vector={}, payload=payload)],
            update_mode=models.UpdateMode.INSERT_ONLY,
            ordering=self._marker_ordering,
        )
        marker = await self._marker()
        if marker is None:
            raise Unavailable("Qdrant's collection was emptied while it was being set up. Try again shortly.")
        return marker

    async def _index(self) -> None:
        for field, schema in self._indexes.items():
            await self._client.create_payload_index(self._collection, field, schema)

    async def _create(self, dimensions: int) -> None:
        try:
            await self._client.create_collection(
                self._collection,
                vectors_config={DENSE: models.VectorParams(size=dimensions, distance=models.Distance.COSINE)},
                sparse_vectors_config={SPARSE: models.SparseVectorParams(modifier=models.Modifier.IDF)},
                # No search spans all audiences, so a server links the points of each and builds no graph of the whole.
                hnsw_config=models.HnswConfigDiff(m=0, payload_m=16),
                shard_number=self._shards,
                replication_factor=self._replicas,
            )
        except UnexpectedResponse:
            if not await self._client.collection_exists(self._collection):
                raise


class _RemoteVectors(Vectors):
    async def _query(self, searches: list[Json]) -> list[_Answer]:
        """The same call, a layer down: above it the client deep-copies each request and makes a model of each hit."""
        path = f"/collections/{self._collection}/points/query/batch"
        status, content = await self._post(path, msgspec.json.encode({"searches": searches}))
        if status != HTTPStatus.OK:
            raise UnexpectedResponse.for_response(httpx.Response(status, content=content))
        return msgspec.json.decode(content, type=_Answers).result

    async def _post(self, path: str, body: bytes) -> Answer:
        rest = self._client.http.client
        request = rest._async_client.build_request(
            "POST",
            rest.host.rstrip("/") + path,
            content=body,
            headers={"Content-Type": "application/json"},
            timeout=httpx.Timeout(_READ_SECONDS, connect=_CONNECT_SECONDS),
        )
        response = await rest.send_inner(request)
        return response.status_code, response.content


class _EdgeVectors(_RemoteVectors):
    def __init__(self, socket: SocketTransport, settings: Settings) -> None:
        super().__init__(edge_client(socket), settings.qdrant_collection)
        self._socket = socket

    async def _post(self, path: str, body: bytes) -> Answer:
        try:
            return await self._socket.send(b"POST " + path.encode(), body, _READ_SECONDS)
        except (OSError, httpx.TransportError) as error:
            raise ResponseHandlingException(error) from error


class _ServerVectors(_RemoteVectors):
    _indexes = SERVER_INDEXES
    _has_graph = True
    # Replicas could otherwise each keep another process's marker, and workers would index everything again and again.
    _marker_ordering = models.WriteOrdering.STRONG

    def __init__(self, settings: Settings) -> None:
        super().__init__(server_client(settings), settings.qdrant_collection)
        self._shards, self._replicas = settings.qdrant_shards, settings.qdrant_replicas
        self._checked = False

    async def prepare(self, model: str, dimensions: int) -> str:
        if self._checked:
            return await super().prepare(model, dimensions)
        with translated():
            version = (await self._client.info()).version
            if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_SERVER:
                raise Misconfigured(
                    f"Qdrant is version {version}. Upgrade it to {'.'.join(map(str, _OLDEST_SERVER))} or later: "
                    "an older one would let one tenant's text move another's scores."
                )
            collection_id = await super().prepare(model, dimensions)
            # An operator may have dropped one. Asking for an index that exists changes nothing.
            await self._index()
        self._checked = True
        return collection_id

    async def search(self, searches: Sequence[Search]) -> list[list[Hit]]:
        parts = [by_shelf(search) for search in searches]
        answers = iter(await super().search(list(chain(*parts))))
        return [
            sorted(chain(*islice(answers, len(some))), key=_rank)[: search.limit]
            for search, some in zip(searches, parts, strict=True)
        ]


def open_vectors(settings: Settings) -> Vectors:
    """Nothing is sent until the first call."""
    socket = edge_socket(settings)
    return _EdgeVectors(socket, settings) if socket else _ServerVectors(settings)


def _rank(hit: Hit) -> tuple[float, int, int]:
    return -hit.score, hit.item_id.int, hit.chunk


def _can_match(search: Search) -> bool:
    has_terms = not isinstance(search.vector, Sparse) or bool(search.vector.indices)
    choices = (search.within.audiences, search.within.categories, search.within.items)
    return has_terms and search.limit > 0 and all(choice is None or len(choice) for choice in choices)
