"""What both graph drivers promise, and then what only Neo4j's has to get right."""

import asyncio
import random
from itertools import pairwise
from uuid import uuid4

import pytest

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.stores.graph import Edge, EdgeType
from remnant_core.stores.graph_drivers import open_graph
from tests.support.neo4j import shared_neo4j
from tests.support.neo4j_relay import relay_to

NEXT, MENTIONS = EdgeType.FOLLOWED_BY, EdgeType.MENTIONS


def ids(count):
    return sorted(uuid4() for _ in range(count))


def chain(nodes):
    return [Edge(a, NEXT, b) for a, b in pairwise(nodes)]


def by_source(edges):
    return {edge.source: [other for other in edges if other.source == edge.source] for edge in edges}


@pytest.fixture(scope="module")
def module_url(postgres_server):
    return postgres_server.new_database()


@pytest.fixture
def stream():
    return uuid4()


class Contract:
    async def test_every_type_of_edge_is_stored(self, graph, stream):
        a, b = ids(2)
        edges = [Edge(a, kind, b) for kind in EdgeType]
        await graph.replace(stream, {a: edges})
        assert sorted(await graph.stream_edges(stream)) == sorted(edges)

    async def test_replacing_changes_only_the_edges_that_leave_the_given_nodes(self, graph, stream):
        a, b, c, d = ids(4)
        await graph.replace(stream, by_source([*chain([a, b, c]), Edge(b, MENTIONS, d)]))
        await graph.replace(stream, {b: [Edge(b, NEXT, d), Edge(b, MENTIONS, d)]})
        assert set(await graph.stream_edges(stream)) == {*chain([a, b, d]), Edge(b, MENTIONS, d)}
        await graph.replace(stream, {b: []})
        assert await graph.stream_edges(stream) == chain([a, b])

    async def test_writing_an_edge_again_does_not_double_it(self, graph, stream):
        a, b = ids(2)
        await asyncio.gather(*(graph.replace(stream, {a: chain([a, b]) * 2}) for _ in range(4)))
        assert await graph.stream_edges(stream) == chain([a, b])

    async def test_an_edge_belongs_to_the_stream_of_the_node_that_it_leaves(self, graph, stream):
        (a, b, c), other = ids(3), uuid4()
        await graph.replace(other, {b: chain([b, c])})
        await graph.replace(stream, {a: chain([a, b])})
        assert await graph.stream_edges(stream) == chain([a, b])
        assert await graph.stream_edges(other) == chain([b, c])

    async def test_touching_gives_edges_of_the_asked_types_in_both_directions_once(self, graph, stream):
        a, b, c, d, entity = ids(5)
        await graph.replace(stream, by_source([*chain([a, b, c, d]), Edge(b, MENTIONS, entity)]))
        assert sorted(await graph.touching([b, c], [NEXT], None)) == chain([a, b, c, d])
        assert await graph.touching([entity], list(EdgeType), None) == [Edge(b, MENTIONS, entity)]

    async def test_a_limit_keeps_the_highest_ids_for_each_node_and_direction(self, graph, stream):
        hub, *others = ids(9)
        kinds = [EdgeType.SUPPORTS, EdgeType.DERIVES] * 4
        reaching = [Edge(other, kind, hub) for other, kind in zip(others, kinds, strict=True)]
        leaving = [Edge(hub, kind, other) for other, kind in zip(others, kinds, strict=True)]
        await graph.replace(stream, by_source(reaching + leaving))
        assert set(await graph.touching([hub], kinds, 3)) == {*reaching[-3:], *leaving[-3:]}

    async def test_chains_go_so_many_steps_each_way_along_followed_by_alone(self, graph, stream):
        line = ids(12)
        await graph.replace(stream, by_source([*chain(line), Edge(line[4], MENTIONS, uuid4())]))
        assert sorted(await graph.around([line[4], line[5]], 2, [], 2)) == chain(line[2:8])
        assert sorted(await graph.around([line[0], line[-1]], 1, [], 2)) == chain(line[:2]) + chain(line[-2:])
        assert await graph.around([line[4]], 0, [], 2) == []

    async def test_rare_mentions_pass_over_common_entities(self, graph, stream):
        a, b, c, rare, common, other = ids(6)
        shared = [Edge(a, MENTIONS, rare), Edge(b, MENTIONS, rare)]
        rest = [*(Edge(item, MENTIONS, common) for item in (a, b, c)), Edge(c, MENTIONS, other), *chain([a, b])]
        await graph.replace(stream, by_source(shared + rest))
        assert sorted(await graph.around([], 2, [a], 2)) == shared
        assert sorted(await graph.around([], 2, [a, b], 2)) == shared
        assert set(await graph.around([b], 1, [a], 2)) == {*shared, *chain([a, b])}

    async def test_nothing_and_unknown_nodes_give_nothing(self, graph, stream):
        await graph.ping()
        await graph.replace(stream, {})
        await graph.replace(stream, {uuid4(): []})
        for nodes in ([], ids(2)):
            assert await graph.touching(nodes, list(EdgeType), 5) == []
            assert await graph.around(nodes, 2, nodes, 2) == []
        assert await graph.stream_edges(stream) == []

    async def test_preparing_again_gives_the_same_id(self, graph):
        assert len({await graph.prepare(), *await asyncio.gather(graph.prepare(), graph.prepare())}) == 1

    async def test_writers_that_share_targets_lose_nothing(self, graph):
        await race(graph, ids(3))


async def race(graph, targets):
    """Each writer keeps pointing its node at other shared targets, and ends with none."""

    async def write(seed):
        dice, stream, node = random.Random(seed), uuid4(), uuid4()
        for count in [*dice.choices([0, 1, 2], k=8), 0]:
            edges = [Edge(node, EdgeType.COMPRESSED_INTO, target) for target in dice.sample(targets, count)]
            await graph.replace(stream, {node: edges})
            assert sorted(await graph.stream_edges(stream)) == sorted(edges)

    await asyncio.gather(*map(write, range(4)))


class TestPostgres(Contract):
    @pytest.fixture
    async def graph(self, module_url):
        database = await Database.open(module_url, size=4)
        yield open_graph(Settings(), database)
        await database.close()


class TestNeo4j(Contract):
    @pytest.fixture
    async def graph(self):
        graph = open_graph(shared_neo4j().settings, None)
        await graph.prepare()
        yield graph
        await graph.close()

    async def test_a_routing_url_works_as_a_direct_one_does(self, graph, stream):
        settings, edges = shared_neo4j().settings, chain(nodes := ids(2))
        routed = open_graph(
            settings.model_copy(update={"neo4j_url": settings.neo4j_url.replace("bolt", "neo4j", 1)}), None
        )
        assert await routed.prepare() == await graph.prepare()
        await routed.replace(stream, by_source(edges))
        assert await routed.around(nodes, 1, [], 2) == edges
        await routed.close()

    async def test_a_node_goes_with_its_last_edge(self, graph, stream):
        a, b, entity = ids(3)
        await graph.replace(stream, {a: [Edge(a, NEXT, b), Edge(a, MENTIONS, entity)], b: [Edge(b, MENTIONS, entity)]})
        await graph.replace(stream, {a: []})
        assert shared_neo4j().nodes_among([a, b, entity]) == {str(b), str(entity)}
        await graph.replace(stream, {b: [], a: []})
        assert shared_neo4j().nodes_among([a, b, entity]) == set()

    async def test_racing_writers_leave_no_bare_node(self, graph):
        await race(graph, targets := ids(3))
        assert shared_neo4j().nodes_among(targets) == set()

    async def test_a_wiped_store_is_prepared_by_the_next_write_and_gets_a_new_id(self, graph, stream):
        before, edges = await graph.prepare(), chain(ids(2))
        shared_neo4j().cypher("MATCH (store:RemnantStore) DELETE store")
        shared_neo4j().cypher("DROP CONSTRAINT remnant_id")
        await graph.replace(stream, by_source(edges))
        assert await graph.stream_edges(stream) == edges
        assert ["remnant_id"] in shared_neo4j().cypher("SHOW CONSTRAINTS YIELD name")
        assert await graph.prepare() != before

    async def test_processes_that_prepare_a_new_store_at_once_agree_on_its_id(self, graph):
        for _ in range(3):
            shared_neo4j().cypher("MATCH (store:RemnantStore) DELETE store")
            shared_neo4j().cypher("DROP INDEX remnant_stream IF EXISTS")
            assert len(set(await asyncio.gather(*(graph.prepare() for _ in range(4))))) == 1

    async def test_every_call_is_unavailable_in_an_outage_and_works_after_it(self, stream):
        edges = chain(nodes := ids(2))
        with relay_to(shared_neo4j()) as relay:
            graph = open_graph(relay.neo4j.settings, None)
            calls = [
                graph.prepare,
                graph.ping,
                lambda: graph.replace(stream, by_source(edges)),
                lambda: graph.touching(nodes, [NEXT], 1),
                lambda: graph.around(nodes, 1, [], 2),
                lambda: graph.stream_edges(stream),
            ]
            await graph.prepare()
            with relay.outage():
                for call in calls:
                    with pytest.raises(Unavailable):
                        await call()
            assert [await call() for call in calls][-3:] == [edges] * 3
            await graph.close()

    async def test_a_server_that_stops_answering_is_unavailable(self):
        with relay_to(shared_neo4j()) as relay:
            graph = open_graph(relay.neo4j.settings, None)
            await graph.prepare()
            with relay.outage("silent"), pytest.raises(Unavailable):
                await graph.around(ids(1), 2, [], 2)
            assert await graph.stream_edges(uuid4()) == []
            await graph.close()

    @pytest.mark.parametrize(
        ("wrong", "named"), [("neo4j_password", "REMNANT_NEO4J_PASSWORD"), ("neo4j_database", "REMNANT_NEO4J_DATABASE")]
    )
    async def test_a_wrong_setting_is_named(self, wrong, named):
        graph = open_graph(Settings(**dict(shared_neo4j().settings) | {wrong: "mistaken"}), None)
        with pytest.raises(Unavailable, match=named):
            await graph.prepare()
        await graph.close()


def test_a_url_that_is_not_bolt_is_refused():
    with pytest.raises(Misconfigured, match="REMNANT_NEO4J_URL"):
        open_graph(Settings(neo4j_url="http://127.0.0.1:7474"), None)
