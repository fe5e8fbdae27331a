"""One contract for Edge, for qdrant-client's local mode, and for the server that REMNANT_TEST_QDRANT_URL names."""

import asyncio
import math
import os
from datetime import UTC, datetime, timedelta, timezone
from uuid import uuid4

import pytest
from msgspec.structs import replace
from qdrant_client import AsyncQdrantClient, models

from remnant_core.errors import Misconfigured
from remnant_core.settings import Settings
from remnant_core.stores.points import Decay, Kind, Sparse, Stored
from remnant_core.stores.vectors import Vectors, open_vectors
from tests.support.edge import running_edge
from tests.support.points import EAST, NOON, STREAM, found, point, search, terms

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect", "ignore:Local mode performs exact")

SERVER = os.environ.get("REMNANT_TEST_QDRANT_URL")
DAY = timedelta(days=1)
either_vector = pytest.mark.parametrize("vector", [EAST, terms(1)], ids=["dense", "sparse"])


@pytest.fixture(scope="module")
def edge(tmp_path_factory):
    with running_edge(tmp_path_factory.mktemp("edge")) as edge:
        yield edge


@pytest.fixture(params=["edge", "local", *(["server"] if SERVER else [])])
async def vectors(request, edge):
    name = f"contract-{uuid4().hex}"
    if request.param == "local":
        store = Vectors(AsyncQdrantClient(":memory:"), name)
    else:
        url, key = (SERVER, os.environ.get("REMNANT_TEST_QDRANT_API_KEY"))
        if request.param == "edge":
            url, key = edge.url, None
        store = open_vectors(Settings(qdrant_url=url, qdrant_api_key=key, qdrant_collection=name))
    await store.prepare("model", 3)
    yield store
    await store.drop()
    await store.close()


async def test_several_searches_are_answered_in_order_each_best_first(vectors):
    near, far = point(dense=[3.0, 4.0, 0.0], sparse=terms(9, 2), chunk=2), point(dense=[0.0, 1.0, 0.0])
    await vectors.upsert([far, near])

    nothing = [search(terms()), search(audiences=[]), search(items=[]), search(terms(77))]
    dense, *empty, sparse = await vectors.search([search(), *nothing, search(terms(2**32 - 1, 2))])

    assert [(hit.item_id, hit.chunk) for hit in dense] == [(near.item_id, 2), (far.item_id, 0)]
    assert [hit.score for hit in dense] == pytest.approx([0.6, 0.0])
    assert empty == [[], [], [], []]
    assert [hit.item_id for hit in sparse] == [near.item_id]


async def test_equal_scores_are_in_the_order_of_their_ids(vectors):
    points = [point() for _ in range(8)]
    await vectors.upsert(points)
    assert await found(vectors) == sorted(each.item_id for each in points)


@either_vector
async def test_filters_apply_while_candidates_are_chosen(vectors, vector):
    wanted = point(dense=[1.0, 5.0, 0.0], sparse=Sparse([1], [0.1]), kind=Kind.FACT, category="goal", at=NOON - DAY)
    await vectors.upsert([wanted, *(point() for _ in range(5)), point(audience_id=uuid4(), kind=Kind.FACT)])

    filters = {"kind": Kind.FACT, "categories": ["goal"], "items": [wanted.item_id]}
    for within in ({name: value} for name, value in {**filters, "until": wanted.at, "recorded_by": wanted.at}.items()):
        assert await found(vectors, vector, limit=1, **within) == [wanted.item_id], within
    assert await found(vectors, vector, audiences=[uuid4()]) == []


async def test_time_bounds_hold_to_the_microsecond_in_any_zone_and_century(vectors):
    tick, noon = timedelta(microseconds=1), NOON.astimezone(timezone(timedelta(hours=-7)))
    before, at, after = (point(at=noon + step * tick) for step in (-1, 0, 1))
    ancient, remote = (point(at=datetime(year, 1, 2, tzinfo=UTC)) for year in (1, 9999))
    await vectors.upsert([before, at, after, ancient, remote])

    assert await found(vectors, since=NOON, until=noon) == [at.item_id]
    assert await found(vectors, until=NOON - DAY) == [ancient.item_id]
    assert await found(vectors, since=NOON + DAY) == [remote.item_id]


async def test_a_fact_is_left_out_from_the_moment_that_it_ends_until_it_is_reopened(vectors):
    fact = point(ends_at=NOON + DAY)
    await vectors.upsert([fact])
    assert await found(vectors, unended_at=NOON) == [fact.item_id]
    assert await found(vectors, unended_at=NOON + DAY) == []

    await vectors.upsert([replace(fact, ends_at=None)])
    assert await found(vectors, unended_at=NOON + DAY) == [fact.item_id]


async def test_idf_counts_only_what_is_now_in_the_callers_audiences(vectors):
    gone = point(sparse=terms(7))
    await vectors.upsert([point(sparse=terms(7)), point(), point(), gone])
    await vectors.upsert([point(audience_id=uuid4(), sparse=terms(7)) for _ in range(20)])
    await vectors.delete([gone.item_id])

    ((hit,),) = await vectors.search([search(terms(7))])

    assert hit.score == pytest.approx(math.log(1 + (3 - 1 + 0.5) / (1 + 0.5)))


@either_vector
async def test_decay_halves_by_category_down_to_a_floor(vectors, vector):
    month = NOON - 30 * DAY
    points = [point(category="rule", at=month), point(category="goal", at=month), point(at=month)]
    points.append(point(at=NOON - 3000 * DAY))
    await vectors.upsert(points)
    half_lives = {"rule": None, "goal": (30 * DAY).total_seconds()}
    decay = Decay(now=NOON, half_life_seconds=(15 * DAY).total_seconds(), by_category=half_lives)

    plain, decayed = await vectors.search([search(vector), search(vector, decay=decay)])

    assert [hit.item_id for hit in decayed] == [each.item_id for each in points]
    assert [hit.score / plain[0].score for hit in decayed] == pytest.approx([1, 0.55, 0.325, 0.1], rel=1e-4)


async def test_decay_brings_in_a_recent_point_from_beyond_the_limit(vectors):
    recent = point(dense=[1.0, 0.5, 0.0])
    await vectors.upsert([point(at=NOON - 90 * DAY), recent])
    assert await found(vectors, limit=1, decay=Decay(now=NOON, half_life_seconds=86400)) == [recent.item_id]


async def test_writing_a_chunk_again_replaces_it(vectors):
    first = point(stamp="a")
    await vectors.upsert([first])
    await vectors.upsert([replace(first, stamp="b", sparse=terms())])

    assert await vectors.stored(STREAM) == [Stored(first.item_id, 0, "b")]
    assert await found(vectors, terms(1)) == []


async def test_deleting_takes_all_of_an_items_chunks_or_just_those_named(vectors):
    gone, kept = uuid4(), uuid4()
    await vectors.upsert([point(item_id=item, chunk=chunk) for item in (gone, kept) for chunk in range(2)])

    await vectors.delete([gone, uuid4()])
    await vectors.delete([])
    await vectors.delete_chunks([(kept, 1), (uuid4(), 0)])

    assert await vectors.stored(STREAM) == [Stored(kept, 0, "")]


async def test_a_listing_has_all_of_one_stream_across_pages(vectors, monkeypatch):
    monkeypatch.setattr("remnant_core.stores.vectors._POINTS_A_PAGE", 70)
    points = [point() for _ in range(300)]
    await vectors.upsert([*points, point(stream_id=uuid4())])
    assert sorted(each.item_id for each in await vectors.stored(STREAM)) == sorted(each.item_id for each in points)


async def test_compacting_changes_no_answer(vectors):
    await vectors.upsert([point(dense=[1.0, step, 0.3], sparse=Sparse([1], [step])) for step in (0.1, 0.7, 2.0)])
    searches = [search(since=NOON), search(terms(1))]
    before = await vectors.search(searches), await vectors.prepare("model", 3)

    await vectors.compact()

    assert (await vectors.search(searches), await vectors.prepare("model", 3)) == before


async def test_the_collections_id_changes_only_when_it_is_dropped_or_emptied(vectors):
    first = await vectors.prepare("model", 3)
    await vectors.upsert([point()])
    assert await vectors.prepare("model", 3) == first

    await vectors._client.delete(vectors._collection, models.Filter(must=[]))
    emptied = await vectors.prepare("model", 3)
    await vectors.drop()
    (raced,) = set(await asyncio.gather(*(vectors.prepare("model", 3) for _ in range(3))))

    assert len({first, emptied, raced}) == 3


@pytest.mark.parametrize(("model", "size"), [("other", 3), ("model", 4)])
async def test_a_collection_of_another_models_vectors_is_refused(vectors, model, size):
    with pytest.raises(Misconfigured, match=rf"model \(3 dim.*{model} \({size} dim.*remnant rebuild --re-embed"):
        await vectors.prepare(model, size)
