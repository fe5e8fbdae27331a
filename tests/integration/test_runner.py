"""Leases, lanes and dead letters, on real Postgres, with a stage that does what each test needs."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import pytest

from remnant_core.auth.keys import Keys
from remnant_core.episodes.read import load_episodes
from remnant_core.episodes.requests import NewEpisode, Priority
from remnant_core.episodes.write import write_episodes
from remnant_core.errors import LeaseLost, Unavailable
from remnant_core.log.append import appending
from remnant_core.log.events import EventData, EventType
from remnant_core.scopes import Address, Scope
from remnant_core.settings import Settings
from remnant_core.work.checkpoints import Checkpoints
from remnant_core.work.dead_letters import Outcome
from remnant_core.work.stages import StageName
from remnant_core.work.status import StatusQuery, get_status
from remnant_worker.runner import Runner

SETTINGS = Settings(retry_seconds=0.01, consolidate_after_episodes=3, consolidate_after_seconds=600)
LINK = StageName.LINK


class Recorder:
    name, batch_size = LINK, 4

    def __init__(self):
        self.done, self.sweeps, self.faults, self.before = [], 0, {}, None

    async def run(self, job, events):
        if self.before:
            await self.before()
        for event in events:
            if event.event_id in self.faults:
                raise self.faults[event.event_id]
        self.done += [event.event_id for event in events]

    async def sweep(self, job):
        self.sweeps += 1


@pytest.fixture
async def caller(database):
    keys = Keys(database)
    return await keys.authenticate(await keys.create("tenant"))


@pytest.fixture
def write(database, caller):
    async def write(count, **fields):
        episode = NewEpisode(agent_id="a", content="a secret", occurred_at=datetime.now(UTC), **fields)
        return [receipt.episode_id for receipt in (await write_episodes(database, caller, [episode] * count))[0]]

    return write


@asynccontextmanager
async def running(database, stage, gives_way_to=None):
    """Yields a way to wait for a condition, sweeping meanwhile."""
    checkpoints = Checkpoints(database, SETTINGS)
    runner = Runner(stage, checkpoints, SETTINGS, lambda: None)
    if gives_way_to:
        runner.give_way_to(gives_way_to)
    task = asyncio.create_task(runner.run())

    async def until(condition):
        async with asyncio.timeout(30):
            while not (await result if asyncio.iscoroutine(result := condition()) else result):
                await checkpoints.mark_due()
                runner.wake()
                await asyncio.sleep(0.01)

    until.runner = runner
    try:
        yield until
    finally:
        task.cancel()
        await runner.drain(5)


async def link_status(database, caller):
    return (await get_status(database, caller, StatusQuery())).stages["link"]


async def test_a_poison_event_is_set_aside_in_view_and_retried_until_it_passes(database, caller, write):
    stage, ids = Recorder(), await write(6)
    stage.faults[ids[1]] = ValueError("a secret")

    async def failed(count):
        status = await link_status(database, caller)
        return (status.pending, status.failed) == (0, count)

    async with running(database, stage) as until:
        await until(lambda: failed(1))
        assert stage.done == [ids[0], *ids[2:]]
        async with database.connection() as connection:
            state = (await load_episodes(connection, [ids[1]]))[ids[1]].processing["link"]
        assert (state.state, "ValueError" in state.error, "secret" in state.error) == ("failed", True, False)

        stage.faults.clear()
        await until(lambda: failed(0))
    assert sorted(stage.done) == sorted(ids)


async def test_an_outage_sets_nothing_aside_however_long_it_lasts(database, caller, write):
    stage, ids = Recorder(), await write(2)
    stage.faults[ids[0]] = Unavailable("The graph is down.")

    async def tried_often():
        errors = (await get_status(database, caller, StatusQuery())).errors
        return errors and errors[0].attempts > SETTINGS.max_attempts and errors[0].error == "The graph is down."

    async with running(database, stage) as until:
        await until(tried_often)
        status = await link_status(database, caller)
        assert (status.pending, status.failed) == (2, 0)
        stage.faults.clear()
        await until(lambda: stage.done == ids)


async def test_a_backfill_yields_to_a_live_write_of_its_own_stream(database, write):
    stage, bulk, live = Recorder(), await write(10, priority=Priority.BULK), []

    async def write_during_the_first_job():
        stage.before = None
        live.extend(await write(1))

    stage.before = write_during_the_first_job
    async with running(database, stage) as until:
        await until(lambda: len(stage.done) == 11)
    assert stage.done == [*bulk[:4], *live, *bulk[4:]]


async def test_a_worker_whose_lease_ran_out_moves_nothing_and_its_stream_is_swept(database, write):
    checkpoints, stage, ids = Checkpoints(database, SETTINGS), Recorder(), await write(2)
    stale = await checkpoints.claim(LINK)
    batch = await checkpoints.next_batch(stale, 10)
    assert await checkpoints.claim(LINK) is None
    await database.execute("UPDATE checkpoints SET due_at = now() WHERE lease IS NOT NULL")

    assert not await checkpoints.renew(stale.job)
    with pytest.raises(LeaseLost):
        await checkpoints.finish(stale, batch, Outcome())
    async with running(database, stage) as until:
        await until(lambda: stage.done == ids)
        assert await database.fetchval("SELECT sweep_at > now() FROM checkpoints WHERE stage = 'link'")
        await checkpoints.release(stale.job)
        await until(lambda: stage.sweeps == 1)


async def test_consolidation_waits_for_enough_episodes_and_stays_behind_embedding_and_parsing(database, write):
    checkpoints = Checkpoints(database, SETTINGS)
    await write(2)
    assert await checkpoints.claim(StageName.CONSOLIDATE) is None

    async def advance(stage, size):
        claim = await checkpoints.claim(stage)
        await checkpoints.finish(claim, batch := await checkpoints.next_batch(claim, size), Outcome())
        return [event.position for event in batch.events]

    await write(58)
    await advance(StageName.EMBED, 50)
    await advance(StageName.PARSE, 8)
    assert await checkpoints.claim(StageName.CONSOLIDATE) is None, "Too few are parsed to be worth clustering."
    await advance(StageName.PARSE, 36)
    assert await advance(StageName.CONSOLIDATE, 100) == list(range(1, 45))
    await advance(StageName.PARSE, 100)
    assert await advance(StageName.CONSOLIDATE, 100) == list(range(45, 51))


async def test_a_write_waits_for_an_open_transaction_on_its_stream_and_follows_it(database, caller, write):
    stream_id = caller.tenant.stream_id(Address(agent_id="a"), Scope.USER)
    async with appending(database, caller.tenant, [stream_id]) as appender:
        later = asyncio.create_task(write(1))
        await write(1, user_id="another stream")
        while not await database.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        first = appender.add(stream_id, EventType.EPISODES_REOPENED, EventData())
    (second_id,) = await later

    (second,) = await database.fetch("SELECT * FROM events WHERE event_id = $1", second_id)
    assert (first.position, second["position"]) == (1, 2)
    assert second["recorded_at"] > first.recorded_at


async def test_a_stage_gives_way_until_the_one_ahead_of_it_has_caught_up(database, write):
    ahead, behind, ids = Recorder(), Recorder(), await write(7)
    ahead.name, held, free = StageName.EMBED, asyncio.Event(), asyncio.Event()

    async def hold_the_second_batch():
        if ahead.done:
            held.set()
            await free.wait()

    ahead.before = hold_the_second_batch
    async with running(database, ahead) as until_ahead:
        await until_ahead(held.is_set)
        async with running(database, behind, gives_way_to=until_ahead.runner) as until:
            looks = iter(range(20))
            await until(lambda: next(looks, None) is None)
            assert behind.done == []
            free.set()
            await until(lambda: behind.done == ids)


async def test_a_stage_that_was_merely_crowded_does_not_hold_the_next_one_for_long(database, write, monkeypatch):
    monkeypatch.setattr("remnant_worker.runner._BEHIND_SECONDS", 600)
    monkeypatch.setattr("remnant_worker.runner._GIVE_WAY_SECONDS", 600)
    ids = [key for user in "abcd" for key in await write(1, user_id=user)]
    ahead, behind = Recorder(), Recorder()
    ahead.name, ahead.before = StageName.EMBED, asyncio.Barrier(len(ids)).wait
    async with running(database, ahead) as until_ahead:
        await until_ahead(lambda: len(ahead.done) == len(ids))
        async with running(database, behind, gives_way_to=until_ahead.runner) as until:
            await until(lambda: set(behind.done) == set(ids))
