"""The short form of the fault run, and proof that its checks can fail."""

from contextlib import closing
from dataclasses import replace

from tests.faults.checks import until_quiet
from tests.faults.cluster import running_cluster
from tests.faults.load import Load
from tests.faults.run import find_damage, run_faults
from tests.support.calls import state, write

SEED = 1
SETTINGS = {"REMNANT_LEASE_SECONDS": "3", "REMNANT_LLM_TIMEOUT_SECONDS": "2"}


def test_no_fault_loses_or_doubles_anything_and_the_checks_would_see_it(tmp_path):
    with running_cluster(tmp_path, SETTINGS) as cluster, closing(Load(cluster.urls, cluster.api.key, SEED, 5)) as load:
        run_faults(cluster, load, seed=SEED, writes=300, rounds=1, seconds=0.6)
        until_quiet(cluster.api, 180)
        assert find_damage(cluster, load.writes) == []
        assert load.resent

        api, first = cluster.api, load.writes[0]
        boat = next(each for each in load.writes if each.boat)
        write(api, first.body["content"], user_id="another")
        slot = {"subject": "user", "predicate": "owns", "object": boat.boat, "user_id": boat.body["user_id"]}
        state(api, "Said twice.", **slot | {"predicate": "has"}, source_episode_ids=[boat.episode_id])
        until_quiet(api, 60)
        cluster.graph.neo4j.cypher("MATCH (:Remnant {id: $id})-[r:FOLLOWED_BY]-() DELETE r", id=first.episode_id)
        lost = replace(first, body=first.body | {"user_id": "nobody"}, episode_id="never stored")
        damage = "\n".join(find_damage(cluster, [*load.writes, lost]))
    for sign in ("missing episode", "extra episode", "missing link", "extra fact", "fact_asserted events", "verify:"):
        assert sign in damage
