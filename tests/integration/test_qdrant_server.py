"""What the adapter asks of a Qdrant server: key, TLS, layout, version, and an index for every filtered field."""

from contextlib import AsyncExitStack
from uuid import uuid4

import pytest

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.settings import Settings
from remnant_core.stores.points import Decay, Kind
from remnant_core.stores.vectors import open_vectors
from tests.support.edge import running_edge
from tests.support.points import EAST, NOON, STREAM, found, point, terms
from tests.support.qdrant_front import make_certificate, qdrant_front

KEY = "the-server's-key"


@pytest.fixture(scope="module")
def edge(tmp_path_factory):
    with running_edge(tmp_path_factory.mktemp("edge")) as edge:
        yield edge


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def server(edge, certificate):
    with qdrant_front(edge, KEY, certificate) as front:
        yield front


@pytest.fixture
async def store(server, certificate):
    """Opens the adapter, with changes to settings that work."""
    right = {"url": server.url, "api_key": KEY, "ca_file": certificate, "collection": uuid4().hex}
    async with AsyncExitStack() as stack:

        def open_store(**changes):
            vectors = open_vectors(Settings(**{f"qdrant_{name}": value for name, value in (right | changes).items()}))
            stack.push_async_callback(vectors.close)
            return vectors

        yield open_store


async def test_a_server_that_refuses_unindexed_filters_takes_every_filter(store, server):
    vectors, wanted = store(shards=6, replicas=2), point(kind=Kind.FACT, category="goal")
    await vectors.prepare("model", 3)
    await vectors.upsert([wanted])

    times = dict.fromkeys(("since", "until", "unended_at", "recorded_by"), NOON)
    within = {"kind": Kind.FACT, "categories": ["goal"], "items": [wanted.item_id], **times}
    decay = Decay(now=NOON, half_life_seconds=60, by_category={"goal": 30})
    for vector in (EAST, terms(1)):
        assert await found(vectors, vector, decay=decay, **within) == [wanted.item_id]
    await vectors.delete([wanted.item_id])
    assert await vectors.stored(STREAM) == []

    assert server.layout == {"shard_number": 6, "replication_factor": 2}
    assert server.indexes["shelf"]["is_tenant"]
    assert [field for field, schema in server.indexes.items() if schema.get("enable_hnsw", True)] == ["shelf"]
    assert "strong" in server.orderings


@pytest.mark.parametrize("audiences", [3, 40])
@pytest.mark.parametrize("decay", [None, Decay(now=NOON, half_life_seconds=60)], ids=["plain", "decayed"])
async def test_a_search_of_several_audiences_finds_the_nearest_of_them_all(store, audiences, decay):
    vectors, ids = store(), [uuid4() for _ in range(audiences)]
    points = [point(audience_id=ids[-1 - n % audiences], dense=[9.0, n, 0.0]) for n in range(audiences + 2)]
    await vectors.prepare("model", 3)
    await vectors.upsert(points)

    assert await found(vectors, audiences=ids, limit=4, decay=decay) == [each.item_id for each in points[:4]]


async def test_a_lost_index_is_an_outage_until_a_process_starts(store, server):
    vectors, written = store(), point()
    collection_id = await vectors.prepare("model", 3)
    await vectors.upsert([written])
    del server.indexes["shelf"]

    with pytest.raises(Unavailable, match="payload index"):
        await found(vectors)
    assert await store().prepare("model", 3) == collection_id
    assert await found(vectors) == [written.item_id]


@pytest.mark.parametrize(
    ("change", "named"),
    [({"api_key": "wrong"}, "_API_KEY"), ({"api_key": None}, "_API_KEY"), ({"ca_file": None}, "_CA_FILE")],
)
async def test_a_wrong_key_or_authority_is_an_outage_that_names_its_setting(store, change, named):
    with pytest.raises(Unavailable, match=f"REMNANT_QDRANT{named}"):
        await store(**change).prepare("model", 3)


@pytest.mark.parametrize("name", ["absent.pem", "certificate.key"])
async def test_a_file_without_certificates_is_refused(store, certificate, name):
    with pytest.raises(Misconfigured, match="REMNANT_QDRANT_CA_FILE"):
        store(ca_file=certificate.with_name(name))


async def test_a_server_too_old_to_keep_tenants_scores_apart_gets_no_collection(store, server):
    server.version = "1.9.7"
    with pytest.raises(Misconfigured, match=r"1\.9\.7.*1\.19"):
        await store().prepare("model", 3)
    assert server.layout is None
