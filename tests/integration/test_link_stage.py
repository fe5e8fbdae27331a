"""The link stage on real writes and erasures, with its events delivered late, twice and out of order."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from uuid import uuid4

import pytest

from remnant_core.auth.keys import Keys
from remnant_core.episodes.marks import mark_consolidated
from remnant_core.episodes.read import list_episodes
from remnant_core.episodes.requests import EpisodeQuery, NewEpisode
from remnant_core.episodes.write import write_episodes
from remnant_core.erasure.targets import erase_episode, erase_fact
from remnant_core.facts.model import Cardinality, Relation, RelationType
from remnant_core.facts.read import list_facts, load_facts
from remnant_core.facts.requests import FactBatch, FactQuery, Mode, NewFact
from remnant_core.facts.write import write_facts
from remnant_core.graph.compare import differences
from remnant_core.log.read import to_event
from remnant_core.scopes import Scope
from remnant_core.settings import Settings
from remnant_core.stores.graph import Edge, EdgeType
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.work.jobs import Job
from remnant_core.work.stages import READS, StageName
from remnant_worker.stages.link import LinkStage
from tests.support.neo4j import shared_neo4j

START = datetime(2024, 1, 1, tzinfo=UTC)


class World:
    def __init__(self, database, graph, caller):
        self.database, self.graph, self.caller = database, graph, caller
        self.stage = LinkStage(database, graph)
        self._seen = set()

    async def episodes(self, *days, **fields):
        new = [NewEpisode(agent_id="a", content="Hi.", occurred_at=START + timedelta(day), **fields) for day in days]
        return [receipt.episode_id for receipt in (await write_episodes(self.database, self.caller, new))[0]]

    async def fact(self, fact="It is so.", **fields):
        batch = FactBatch(memories=[NewFact(agent_id="a", fact=fact, **fields)])
        return (await write_facts(self.database, self.caller, batch))[0].memories[0].semantic_id

    async def news(self):
        events = map(to_event, await self.database.fetch("SELECT * FROM events ORDER BY recorded_at, position"))
        fresh = [event for event in events if event.event_id not in self._seen and event.type in READS[StageName.LINK]]
        self._seen |= {event.event_id for event in fresh}
        return fresh

    def job(self, stream_id):
        return Job(self.caller.tenant, stream_id, StageName.LINK, uuid4())

    async def link(self, events=None):
        events = await self.news() if events is None else events
        for stream_id in dict.fromkeys(event.stream_id for event in events):
            await self.stage.run(self.job(stream_id), [event for event in events if event.stream_id == stream_id])

    async def streams(self):
        return await self.database.fetchval("SELECT array_agg(stream_id) FROM streams")

    async def edges(self):
        return {edge for stream_id in await self.streams() for edge in await self.graph.stream_edges(stream_id)}

    async def listed(self):
        episodes = await list_episodes(self.database, self.caller, EpisodeQuery(limit=1000))
        facts = await list_facts(self.database, self.caller, FactQuery(limit=1000, mode=Mode.HISTORY))
        return episodes.episodes, facts.memories

    async def edges_by_the_listings(self):
        """Worked out from what the API's listings say, and not by the stage's own query."""
        episodes, facts = await self.listed()
        edges = set()
        for session in {episode.session_id for episode in episodes}:
            thread = sorted((e.occurred_at, e.position, e.episode_id) for e in episodes if e.session_id == session)
            edges |= chain(*(entry[2] for entry in thread))
        edges |= {Edge(e.episode_id, EdgeType.COMPRESSED_INTO, key) for e in episodes for key in e.consolidated_into}
        for fact in facts:
            named = [(r.type, r.semantic_id) for r in fact.relations] + [("updates", key) for key in fact.supersedes]
            async with self.database.connection() as connection:
                now = await load_facts(connection, [key for _, key in named])
            edges |= {Edge(fact.semantic_id, EdgeType(kind), now[key].semantic_id) for kind, key in named if key in now}
        return {edge for edge in edges if edge.source != edge.target}


class Watched:
    """The real graph, with a look at each write before it is made."""

    def __init__(self, graph, before_write):
        self._graph, self._before_write = graph, before_write

    def __getattr__(self, name):
        return getattr(self._graph, name)

    async def replace(self, stream_id, outgoing):
        await self._before_write(outgoing)
        await self._graph.replace(stream_id, outgoing)


def chain(*nodes):
    return {Edge(a, EdgeType.FOLLOWED_BY, b) for a, b in pairwise(nodes)}


@pytest.fixture
async def world(request, database):
    graph = open_graph(shared_neo4j().settings if getattr(request, "param", "") == "neo4j" else Settings(), database)
    await graph.prepare()
    keys = Keys(database)
    yield World(database, graph, await keys.authenticate(await keys.create("tenant", "admin")))
    await graph.close()


async def test_an_episode_that_is_erased_before_any_edge_reaches_it_leaves_no_gap(world):
    first, last = await world.episodes(1, 4)
    await world.link()
    (erased,) = await world.episodes(2)
    backfill = await world.news()
    (live,) = await world.episodes(3)
    await world.link()
    await erase_episode(world.database, world.caller, erased)
    await world.link(backfill + await world.news())
    assert await world.edges() == chain(first, live, last)


async def test_a_slow_job_does_not_undo_the_edge_that_another_streams_job_wrote(world):
    (episode,), facts = await world.episodes(1), []
    events = await world.news()

    async def overtake(_outgoing):
        if not facts:
            facts.append(await world.fact(scope=Scope.PROJECT, source_episode_ids=[episode]))
            await world.link()

    await LinkStage(world.database, Watched(world.graph, overtake)).run(world.job(events[0].stream_id), events)
    assert await world.edges() == {Edge(episode, EdgeType.COMPRESSED_INTO, facts[0])}


async def test_one_more_episode_or_source_rewrites_no_more_nodes_in_a_long_stream(world):
    fact = await world.fact(source_episode_ids=await world.episodes(*range(300)))
    await world.link()
    written = []

    async def note(outgoing):
        written.extend(outgoing)

    world.stage = LinkStage(world.database, Watched(world.graph, note))
    (late,) = await world.episodes(150.5)
    assert await world.fact(source_episode_ids=[late]) == fact
    await world.link()
    assert len(written) == 3
    assert await world.edges() == await world.edges_by_the_listings()


@pytest.mark.parametrize("world", ["postgres", "neo4j"], indirect=True)
async def test_a_sweep_mends_the_differences_that_a_late_write_made(world):
    a, b, c = await world.episodes(1, 2, 3)
    await erase_episode(world.database, world.caller, b)
    await world.link(events := await world.news())
    stream_id = events[0].stream_id
    await world.graph.replace(stream_id, {edge.source: [edge] for edge in chain(a, b, c)})
    found = await differences(world.database, world.graph, stream_id)
    assert (found.missing, found.extra) == (chain(a, c), chain(a, b, c))
    await world.stage.sweep(world.job(stream_id))
    assert await world.edges() == chain(a, c)
    assert not await differences(world.database, world.graph, stream_id)


async def change_something(world, dice):
    episodes, facts = await world.listed()
    episodes, facts = (
        [e.episode_id for e in episodes],
        [f.semantic_id for f in sorted(facts, key=lambda f: f.created_at)],
    )

    def some(ids, most):
        return dice.sample(ids, min(len(ids), dice.randint(0, most)))

    match dice.choices(["episode", "fact", "mark", "erase episode", "erase fact"], [4, 5, 1, 2, 1])[0]:
        case "fact":
            place = dice.choice(["here", "there", "elsewhere"])
            await world.fact(
                f"It is {place}.",
                subject="it",
                predicate="is",
                object=place,
                cardinality=Cardinality.ONE,
                scope=dice.choice([Scope.USER, Scope.PROJECT]),
                valid_from=START + timedelta(dice.random() * 9),
                source_episode_ids=some(episodes, 2),
                relations=[Relation(RelationType.SUPPORTS, key) for key in some(facts, 1)],
            )
        case "mark" if episodes:
            await mark_consolidated(world.database, world.caller, dice.choice(episodes), some(facts, 2))
        case "erase episode" if episodes:
            await erase_episode(world.database, world.caller, dice.choice(episodes))
        case "erase fact" if facts:
            await erase_fact(world.database, world.caller, dice.choice(facts))
        case _:
            await world.episodes(*dice.choices(range(9), k=2), session_id=dice.choice(["one", "two"]))


@pytest.mark.parametrize(
    ("world", "seed"), [*(("postgres", seed) for seed in range(2)), ("neo4j", 2)], indirect=["world"]
)
async def test_the_graph_ends_right_however_its_events_lag(world, seed):
    dice, waiting = random.Random(seed), []
    for step in range(1, 46):
        await change_something(world, dice)
        waiting += await world.news()
        dice.shuffle(waiting)
        for _ in range(len(waiting) if step % 15 == 0 else min(len(waiting), dice.choice([0, 0, 1, 3]))):
            await world.link([waiting.pop()])
        if step % 15 == 0:
            assert await world.edges() == await world.edges_by_the_listings()
