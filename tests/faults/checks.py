"""What must hold after any faults. Each check compares the service with the clients' record, and lists the faults."""

from collections import Counter, defaultdict
from itertools import pairwise

from tests.support.calls import AGENT, listing
from tests.support.service import eventually

PAGE = 200


def until_quiet(api, timeout):
    """Consolidation is not asked for: all of the work must get done unasked."""
    busy = """SELECT stage, error FROM checkpoints WHERE due_at IS NOT NULL OR sweep_at <= now()
              UNION ALL SELECT stage, error FROM dead_letters LIMIT 5"""

    def quiet():
        assert not (rows := api.service.sql(busy)), rows
        return True

    eventually(quiet, timeout)


def everything(api, path, field, **filters):
    found = []
    while page := listing(api, path, agent_id=AGENT, limit=PAGE, offset=len(found), **filters)[field]:
        found += page
    return found


def differences(kind, expected, found):
    expected, found = Counter(expected), Counter(found)
    return [f"missing {kind}: {each}" for each in expected - found] + [
        f"extra {kind}: {each}" for each in found - expected
    ]


def check_episodes(api, writes):
    stored = everything(api, "/episodes", "episodes")
    unfinished = [each for each in stored if {stage["state"] for stage in each["processing"].values()} != {"done"}]
    return differences(
        "episode",
        [(write.episode_id, write.body["content"]) for write in writes],
        [(episode["episode_id"], episode["raw_content"]) for episode in stored],
    ) + [f"unfinished episode: {episode['episode_id']}" for episode in unfinished]


def check_chains(neo4j, writes):
    threads = defaultdict(list)
    for write in sorted(writes, key=lambda write: write.body["occurred_at"]):
        threads[write.body["user_id"], write.body["session_id"]].append(write.episode_id)
    ids = [write.episode_id for write in writes]
    edges = neo4j.cypher("MATCH (a:Remnant)-[:FOLLOWED_BY]->(b) WHERE a.id IN $ids RETURN a.id, b.id", ids=ids)
    return differences("link", [pair for thread in threads.values() for pair in pairwise(thread)], map(tuple, edges))


def check_facts(api, writes):
    """A fact that was derived twice would be folded into one, so the log's own count is checked too."""
    facts = everything(api, "/semantic", "memories", mode="history")
    expected = [(write.boat, write.episode_id) for write in writes if write.boat]
    counts = Counter(event["type"] for event in everything(api, "/events", "events"))
    return differences("fact", expected, [(fact["object"], *fact["source_episode_ids"]) for fact in facts]) + [
        f"{counts[kind]} {kind} events, not {count}"
        for kind, count in (("fact_asserted", len(expected)), ("episode_parsed", len(writes)))
        if counts[kind] != count
    ]


def check_stores(api):
    result = api.service.cli("verify", check=False)
    agrees = result.returncode == 0 and "still pending" not in result.stderr
    return [] if agrees else [f"verify: {result.stdout[-2000:]}{result.stderr[-500:]}"]
