"""The fault run. The seed decides the writes and the order of the faults; the processes' own timing still varies."""

import random
import time

import psutil
import redis

from tests.faults import checks
from tests.support.calls import listing, retrieve, write
from tests.support.service import START_SECONDS, eventually


def kill_a_worker(cluster, load):
    with cluster.llm.holding("parse"):
        load.add(2, 0)
        cluster.service.kill(cluster.worker_in_a_call())


def pause_a_worker_past_its_lease(cluster, load):
    with cluster.llm.holding("facts") as held:
        load.add(2, 0)
        assert held.wait(START_SECONDS)
        worker = psutil.Process(cluster.service.pids()[cluster.worker_in_a_call()])
        worker.suspend()
    # Its answer now waits in its socket, and it will try to write those facts when it wakes.
    try:
        leases = cluster.leases("consolidate")
        eventually(lambda: not leases & cluster.leases("consolidate"), START_SECONDS)
    finally:
        worker.resume()


def hang_the_llm(cluster, load):
    with cluster.llm.holding("parse"), cluster.llm.holding("facts"):
        load.add(2, 0)
        eventually(lambda: "did not answer within" in str(listing(cluster.api, "/status")["errors"]), START_SECONDS)


def kill_an_api(cluster, load):
    with cluster.down("api"):
        load.add(2, 0)
        load.wait()


def kill_postgres(cluster, load):
    with cluster.down("postgres"):
        assert cluster.survivor.get("/status").status_code == 503


def flush_redis(cluster, load):
    with redis.Redis.from_url(cluster.service.settings.redis_url.get_secret_value()) as client:
        client.flushall()


def kill_redis(cluster, load):
    with cluster.down("valkey"):
        serves_without(cluster, "redis")
    recovers(cluster)


def kill_qdrant(cluster, load):
    with cluster.down("edge"):
        serves_without(cluster, "qdrant")
    recovers(cluster)


def kill_neo4j(cluster, load):
    cluster.graph.kill()
    serves_without(cluster, "graph")
    cluster.graph.start()
    recovers(cluster)


def serves_without(cluster, store):
    name = f"key{time.monotonic_ns()}"
    written = write(cluster.survivor, f"The spare is {name}.", agent_id="probe", extract=False)

    def answers():
        found = retrieve(cluster.survivor, name, agent_id="probe")
        assert (found["episodes"][0]["episode"]["episode_id"], found["degraded"]) == (written, [store])
        return True

    eventually(answers)


def recovers(cluster):
    eventually(lambda: not retrieve(cluster.survivor, "spare", agent_id="probe")["degraded"], START_SECONDS)


FAULTS = (
    kill_a_worker,
    pause_a_worker_past_its_lease,
    hang_the_llm,
    kill_an_api,
    kill_postgres,
    flush_redis,
    kill_redis,
    kill_qdrant,
    kill_neo4j,
)


def run_faults(cluster, load, *, seed, writes, rounds, seconds, report=print):
    """Each fault strikes while its share of the writes, spread over `seconds`, is under way.

    The next comes once the processes are back, with no wait for the work to catch up.
    """
    chance = random.Random(seed)
    faults = [fault for _ in range(rounds) for fault in chance.sample(FAULTS, len(FAULTS))]

    for fault in faults:
        started = time.monotonic()
        load.add(-(-writes // len(faults)), seconds)
        time.sleep(chance.uniform(0.2, 0.7) * seconds)
        fault(cluster, load)
        load.wait()
        cluster.until_healthy()
        report(f"{fault.__name__}: {load.acknowledged()} acknowledged, {time.monotonic() - started:.1f} s")


def find_damage(cluster, writes):
    return [
        *checks.check_episodes(cluster.api, writes),
        *checks.check_chains(cluster.graph.neo4j, writes),
        *checks.check_facts(cluster.api, writes),
        *checks.check_stores(cluster.api),
    ]
