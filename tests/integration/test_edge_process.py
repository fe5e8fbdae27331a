"""What the Edge process refuses, and what it keeps through a stop, a kill and damaged files."""

import asyncio
import socket
import stat
import struct
import subprocess
from uuid import uuid4

import httpx
import pytest

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.settings import Settings
from remnant_core.stores.vectors import open_vectors
from tests.support.edge import running_edge
from tests.support.points import STREAM, found, point, terms

NEVER = 3600


def store(url):
    return open_vectors(Settings(qdrant_url=url))


@pytest.fixture
def edge(request, tmp_path, postgres_url):
    with running_edge(tmp_path / "edge", postgres_url, flush_seconds=getattr(request, "param", NEVER)) as edge:
        yield edge


@pytest.fixture
async def vectors(edge):
    vectors = store(edge.url)
    await vectors.prepare("model", 3)
    yield vectors
    await vectors.close()


async def work_done(database, position):
    await database.execute(
        """INSERT INTO checkpoints (stream_id, stage, live_done, live_target, bulk_done, bulk_target)
           SELECT $1, stage, $2, $2, $2, $2 FROM unnest(ARRAY['embed', 'link']) AS stage
           ON CONFLICT (stream_id, stage)
           DO UPDATE SET live_done = $2, live_target = $2, bulk_done = $2, bulk_target = $2
        """,
        STREAM,
        position,
    )


async def checkpoint(database, columns, stage="embed"):
    (row,) = await database.fetch(f"SELECT {columns} FROM checkpoints WHERE stage = $1", stage)
    return tuple(row)


async def test_a_stop_keeps_everything_and_a_kill_sets_work_back_to_the_last_flush(edge, vectors, database):
    kept, store_id = point(), await vectors.prepare("model", 3)
    await vectors.upsert([kept])
    await work_done(database, 1)
    assert edge.stop() == 0
    edge.start()
    assert await checkpoint(database, "live_done, bulk_flushed, due_at, sweep_at") == (1, 1, None, None)

    await vectors.upsert([point()])
    await work_done(database, 2)
    await database.execute("UPDATE checkpoints SET lease = $1, due_at = now() + '1 hour'", uuid4())
    edge.kill()
    edge.start()

    state = "live_done, bulk_done, lease IS NULL, due_at <= now(), sweep_at IS NOT NULL"
    assert await checkpoint(database, state) == (1, 1, True, True, True)
    assert await checkpoint(database, state, "link") == (2, 2, False, False, False)
    assert kept.item_id in await found(vectors, terms(1))
    assert await vectors.prepare("model", 3) == store_id


@pytest.mark.parametrize("edge", [0.05], indirect=True)
async def test_what_is_recorded_as_flushed_survives_a_kill(edge, vectors, database):
    kept, erased = point(), point()
    await vectors.upsert([kept, erased])
    await work_done(database, 2)
    await vectors.delete([erased.item_id])
    async with asyncio.timeout(60):
        await work_done(database, 3)
        while await checkpoint(database, "live_flushed, bulk_flushed") != (3, 3):
            await vectors.delete([uuid4()])

    edge.kill()
    edge.start()

    assert await checkpoint(database, "live_done, due_at") == (3, None)
    assert await found(vectors) == await found(vectors, terms(1)) == [kept.item_id]


async def test_a_shard_that_cannot_be_opened_is_replaced_and_its_work_set_back_to_the_start(edge, vectors, database):
    store_id = await vectors.prepare("model", 3)
    await work_done(database, 5)
    edge.stop()
    (segment,) = edge.folder.rglob("segment.json")
    segment.write_text("torn")

    edge.start()

    assert await checkpoint(database, "live_done, bulk_done, live_flushed, due_at <= now()") == (0, 0, 0, True)
    assert await vectors.prepare("model", 3) != store_id


async def test_compacting_removes_a_deleted_vectors_bytes(edge, vectors):
    erased = point(dense=[0.36, 0.48, 0.8])
    await vectors.upsert([erased, point()])
    await vectors.delete([erased.item_id])

    def lingers():
        files = (path for path in edge.folder.rglob("vector_storage-dense/**/*") if path.is_file())
        return any(struct.pack("<3f", *erased.dense) in path.read_bytes() for path in files)

    assert lingers()
    await vectors.compact()
    assert not lingers()
    assert len(await found(vectors)) == 1


async def test_edge_is_private_and_refuses_what_it_does_not_translate(edge, vectors):
    unindexed = {"must": [{"key": "stamp", "match": {"any": ["a"]}}]}
    requests = [
        ("GET", "/collections", None, 405),
        ("POST", "/collections/remnant/snapshots", None, 405),
        ("PUT", "/collections/.hidden", {}, 405),
        ("POST", "/collections/remnant/points?consistency=all", {"ids": []}, 400),
        ("POST", "/collections/remnant/points/delete", {"filter": {"should": []}}, 400),
        ("POST", "/collections/remnant/points/delete", {"filter": unindexed}, 400),
        ("POST", "/collections/remnant/points/delete", {}, 400),
        ("POST", "/collections/remnant/points/query/batch", {"searches": [{"query": {}, "limit": 1}]}, 400),
        ("POST", "/collections/absent/points", {"ids": []}, 404),
    ]
    transport = httpx.AsyncHTTPTransport(uds=str(edge.address))
    async with httpx.AsyncClient(transport=transport, base_url="http://edge") as client:
        for method, path, body, status in requests:
            response = await client.request(method, path, json=body)
            assert (response.status_code, list(response.json()["status"])) == (status, ["error"]), path

    second = await asyncio.to_thread(subprocess.run, edge.command, capture_output=True, text=True)
    assert "Another process" in second.stderr
    assert stat.S_IMODE(edge.address.stat().st_mode) & 0o077 == 0
    await vectors.ping()


async def test_a_missing_collection_a_stopped_store_and_a_silent_one_are_outages(edge, vectors, monkeypatch):
    await vectors.drop()
    with pytest.raises(Unavailable, match="no collection"):
        await found(vectors)

    edge.stop()
    for call in (vectors.ping, lambda: found(vectors), lambda: vectors.upsert([point()])):
        with pytest.raises(Unavailable, match="cannot be reached"):
            await call()

    monkeypatch.setattr("remnant_core.stores.vectors._READ_SECONDS", 0.05)
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(edge.address))
        silent.listen()
        with pytest.raises(Unavailable):
            await found(vectors)


@pytest.mark.parametrize("url", [None, "qdrant:6333"])
def test_an_address_that_is_no_url_is_refused(url):
    with pytest.raises(Misconfigured, match="REMNANT_QDRANT_URL"):
        store(url)
