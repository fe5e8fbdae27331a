"""The long fault run: `python -m tests.faults`. docs/workers.md describes it."""

import argparse
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.faults.checks import until_quiet
from tests.faults.cluster import running_cluster
from tests.faults.load import Load
from tests.faults.run import find_damage, run_faults

# The defaults, but for the LLM's time-out. The tests' own service would shorten the other two.
SETTINGS = {"REMNANT_LLM_TIMEOUT_SECONDS": "15", "REMNANT_RETRY_SECONDS": "1", "REMNANT_CONSOLIDATE_AFTER_SECONDS": "5"}
CATCH_UP_SECONDS = 1800

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--writes", type=int, default=10_000)
parser.add_argument("--rounds", type=int, default=2, help="how many times each fault strikes")
given = parser.parse_args()
root, started = Path(tempfile.mkdtemp(prefix="remnant-faults-")), time.monotonic()
print(f"Seed {given.seed}. The data and the logs stay in {root}.")

with (
    running_cluster(root, SETTINGS) as cluster,
    closing(Load(cluster.urls, cluster.api.key, given.seed, users=100)) as load,
):
    run_faults(cluster, load, seed=given.seed, writes=given.writes, rounds=given.rounds, seconds=15)
    until_quiet(cluster.api, CATCH_UP_SECONDS)
    damage = find_damage(cluster, load.writes)

facts = sum(write.boat is not None for write in load.writes)
print(f"{len(load.writes)} writes, {load.resent} resends, {facts} facts, {time.monotonic() - started:.0f} s.")
print("\n".join(damage) or "Nothing was lost, doubled or left undone.")
sys.exit(bool(damage))
