"""Schemathesis makes requests, valid and not, from the OpenAPI document. None may end in a 5xx or a dead letter."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.calls import AGENT, answer, settle, state, write

# For a longer search, such as: FUZZ_OPTIONS="--phases coverage,fuzzing,stateful --max-examples 200 --seed 7"
OPTIONS = os.environ.get("FUZZ_OPTIONS", "--phases fuzzing --max-examples 5 --seed 1").split()


def test_generated_requests_get_no_server_error_and_answers_fit_the_document(api, tmp_path):
    # Made-up ids would take every route that has one no further than its 404.
    episode_id = write(api, "I keep bees in Ghent.")
    ids = {"agent_id": AGENT, "episode_id": episode_id}
    ids["semantic_id"] = state(api, "The user keeps bees.", source_episode_ids=[episode_id])["semantic_id"]
    pinned = "".join(f'"path.{name}" = "{value}"\n' for name, value in ids.items())
    (tmp_path / "schemathesis.toml").write_text(
        f'[[operations]]\nexclude-method = "DELETE"\n[operations.parameters]\n{pinned}'
    )
    result = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json", *OPTIONS),
            *("--header", f"X-API-Key: {api.key}", "--checks", "not_a_server_error,response_schema_conformance"),
            *("--suppress-health-check", "all", "--generation-database", "none", "--no-shrink", "--max-redirects", "0"),
        ],
        env=os.environ | {"no_proxy": "127.0.0.1", "NO_COLOR": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    operations = sum(map(len, answer(api.get("/openapi.json"))["paths"].values()))
    assert re.search(rf"Tested: {operations}\b", result.stdout)
    settle(api)
