"""The log's order and chain under parallel writers, on real Postgres."""

import asyncio

from remnant_core.auth.keys import Keys
from remnant_core.episodes.requests import NewEpisode
from remnant_core.episodes.write import write_episodes
from remnant_core.maintenance.chain import check_chain


async def test_single_writes_batches_and_repeats_at_once_make_one_sound_chain(database):
    keys = Keys(database)
    caller = await keys.authenticate(await keys.create("tenant"))

    def write(count, **fields):
        return write_episodes(database, caller, [NewEpisode(agent_id="a", content='é\\ "😀"\n', **fields)] * count)

    await write(1)
    writes = [(write(1), write(2), write(1, idempotency_key=str(n // 5))) for n in range(20)]
    await asyncio.gather(*(each for three in writes for each in three))

    events = await database.fetch("SELECT * FROM events JOIN episodes USING (stream_id, position) ORDER BY position")
    assert [event["position"] for event in events] == list(range(1, 1 + 1 + 20 + 40 + 4))
    times = [event["recorded_at"] for event in events]
    assert times == sorted(set(times)) == [event["occurred_at"] for event in events]
    async with database.snapshot() as connection:
        assert await check_chain(connection, events[0]["stream_id"]) == []
