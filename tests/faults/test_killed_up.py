"""SIGKILL of `remnant up` in the middle of writes, and a new start on the same folder."""

import signal
from contextlib import closing

from tests.faults.checks import check_episodes, check_stores, until_quiet
from tests.faults.load import Load
from tests.support.calls import retrieve
from tests.support.service import eventually


def test_every_acknowledged_episode_is_stored_once_and_indexed(start_service):
    up = start_service({"REMNANT_LEASE_SECONDS": "3"})
    api = up.client()
    with closing(Load([up.url], api.key, seed=1, users=3)) as load:
        for kill in (up.kill, lambda: up.stop(signal.SIGKILL)):
            enough, resent = load.acknowledged() + 60, load.resent
            load.add(200, seconds=3)
            eventually(lambda enough=enough: load.acknowledged() >= enough)
            kill()
            up.start()
            load.wait()
            until_quiet(api, 120)
            assert load.resent > resent, "The kill interrupted no write."
            assert check_episodes(api, load.writes) + check_stores(api) == []

    for write in load.writes[::40]:
        (hit,) = retrieve(api, write.body["content"], user_id=write.body["user_id"], top_k=1)["episodes"]
        assert hit["retrieval_source"] != "log"
