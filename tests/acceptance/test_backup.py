"""A backup of `remnant up`, restored onto empty stores: into a new data folder, and into compose.yaml's services."""

import gzip
import json
import os
import re
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from remnant_core.auth.keys import Keys
from remnant_core.postgres.migrate import apply_migrations, migrate
from tests.support.compose import composed, example
from tests.support.edge import running_edge
from tests.support.history import answers, call, say, write_history
from tests.support.postgres import on_database
from tests.support.programs import postgres_programs
from tests.support.service import Api, eventually, run_cli

SECRETS = ("Ysolde", "Pilchard", "u-17", "confidant")


def everything(url):
    """Each table's rows, as text."""

    async def read(database):
        tables = await database.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return {
            name: sorted(row for (row,) in await database.fetch(f"SELECT t::text FROM {name} t")) for (name,) in tables
        }

    return on_database(url, read)


def follow(first_words, folder, **variables):
    """Runs an example of docs/backup.md, and returns what it printed."""
    path = os.pathsep.join([str(Path(sys.executable).parent), str(postgres_programs()), os.defpath])
    env = {"PATH": path} | {f"REMNANT_{name.upper()}": str(value) for name, value in variables.items()}
    return run_cli("-ec", example("backup.md", first_words), program=["/bin/sh"], env=env, cwd=folder).stdout


def refusal(*arguments, url):
    result = run_cli(*arguments, env={"REMNANT_DATABASE_URL": url}, check=False)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


@pytest.fixture(scope="module")
def past(start_module_service, tmp_path_factory):
    """A service that was backed up while it ran, then erased some things and revoked a key, and is now stopped."""
    service, folder = start_module_service(), tmp_path_factory.mktemp("kept")
    api, backup, ledger = service.client(), folder / "remnant.backup", folder / "erasures.jsonl"
    write_history(api)
    boat = say(api, "My boat is named Pilchard.", "clerk", user_id="u-17", idempotency_key="boat")
    say(api, "My therapist is Ysolde Marrack.", "confidant", user_id="u-17")
    for agent_id in ("clerk", "confidant"):
        api.consolidate(agent_id, user_id="u-17")
    revoked, before = api.with_key().key, answers(api)
    follow("remnant backup", folder, data_dir=service.data_dir)
    follow("pg_dump", folder, database_url=service.database_url)

    facts = call(api, "GET", "/semantic?agent_id=guide")["memories"]
    call(api, "DELETE", f"/semantic/{next(fact['semantic_id'] for fact in facts if 'Biscotti' in fact['fact'])}")
    call(api, "DELETE", f"/episodes/{boat}")
    call(api, "POST", "/erase", agent_id="confidant")
    service.cli("keys", "revoke", revoked)
    api.settle()
    follow("remnant ledger export", folder, data_dir=service.data_dir)
    after = answers(api)
    assert service.cli("ledger", "export", "--since", "2999-01-01").stdout == ""
    service.stop()
    return SimpleNamespace(
        service=service, key=api.key, revoked=revoked, backup=backup, ledger=ledger, before=before, after=after
    )


def test_a_new_data_folder_gives_the_same_answers(past, start_service, tmp_path):
    run_cli("restore", past.backup, "--data-dir", tmp_path / "data")
    api = start_service(data_dir=tmp_path / "data").client_with(past.key)
    # The workers find the vector store empty, and fill it unasked.
    api.settle()

    assert answers(api) == past.before
    assert stat.S_IMODE(past.backup.stat().st_mode) == 0o600


def test_a_dump_of_postgres_gives_the_same_answers(past, postgres_server, start_service, tmp_path):
    url = postgres_server.new_database(migrated=False)
    with running_edge(tmp_path / "vectors") as edge:
        said = follow("pg_restore", past.backup.parent, database_url=url, qdrant_url=edge.url)
        assert said.endswith("No differences.\n")
        api = start_service({"REMNANT_DATABASE_URL": url, "REMNANT_QDRANT_URL": edge.url}).client_with(past.key)
        api.consolidate("guide")

        assert answers(api) == past.after


def test_compose_takes_the_backup_and_the_ledger_and_carries_on(past, tmp_path):
    with composed(tmp_path) as compose, Api(compose, None, past.key) as api:
        _, applied, _, verified = compose.follow(example("backup.md", "docker compose"), past.backup.parent)
        assert re.fullmatch(r"Episodes erased: 2\. Facts erased: [1-9]\. Keys revoked: 1\.\n", applied)
        assert verified == "No differences.\n"
        api.consolidate("guide")

        # A retrieval goes on without a Neo4j that is slow to answer, as a new one is.
        eventually(lambda: answers(api) == past.after != past.before)
        rows = str(everything(compose.env("api")["REMNANT_DATABASE_URL"]))
        assert [secret for secret in SECRETS if secret in rows] == []
        assert api.get("/agents", headers={"X-API-Key": past.revoked}).status_code == 401
        resent = {"agent_id": "clerk", "user_id": "u-17", "idempotency_key": "boat"}
        assert api.post("/episodes", json=resent | {"content": "My boat is named Pilchard."}).status_code == 410

        say(api, "I moved to Oslo.", occurred_at="2024-11-01")
        api.consolidate("guide")
        assert any("Oslo" in fact["fact"] for fact in call(api, "GET", "/semantic?agent_id=guide")["memories"])
        eventually(lambda: api.get(f"{compose.url}/health").json()["workers"] == 2)
        assert api.get(f"{compose.url}/health").json()["status"] == "ok"
        (key,) = compose.follow(example("deployment.md", "deploy/new-secrets.sh"), tmp_path)
        assert api.get("/agents", headers={"X-API-Key": key.strip()}).json()["agents"] == []


def test_the_ledger_holds_only_ids_and_times(past):
    for line in past.ledger.read_text().splitlines():
        entry = json.loads(line)
        assert re.fullmatch(r"[\d:.TZ-]+", entry.pop("at"))
        assert all(re.fullmatch(r"[\da-f-]+", value) for values in entry.values() for value in values)


def test_a_ledger_is_applied_whole_or_not_at_all_and_a_second_time_changes_nothing(past, postgres_url, tmp_path):
    env = {"REMNANT_DATABASE_URL": postgres_url}
    run_cli("restore", past.backup, env=env)
    restored = everything(postgres_url)
    assert all(secret in str(restored) for secret in SECRETS)

    lines = past.ledger.read_bytes().splitlines()
    (tmp_path / "cut").write_bytes(b"\n".join(lines)[:-9])
    assert f"Line {len(lines)} of" in refusal("ledger", "apply", tmp_path / "cut", url=postgres_url)
    assert everything(postgres_url) == restored

    (tmp_path / "mangled").write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(reversed(lines * 2)))
    run_cli("ledger", "apply", tmp_path / "mangled", env=env)
    applied = everything(postgres_url)
    assert not any(secret in str(applied) for secret in SECRETS)
    run_cli("ledger", "apply", past.ledger, env=env)
    assert everything(postgres_url) == applied

    assert "in use" in refusal("restore", past.backup, url=postgres_url)
    assert "replaces no file" in refusal("backup", past.backup, url=postgres_url)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda data: data[: len(data) // 2], "damaged or cut short"),
        (lambda data: gzip.compress(gzip.decompress(data).replace(b"Lisbon", b"Lisboa"))[:-8] + data[-8:], "damaged"),
        (lambda data: gzip.compress(gzip.decompress(data).replace(b'ions":[', b'ions":[9999,', 1)), "Upgrade Remnant"),
        (lambda data: b"PGDMP", "use pg_restore"),
    ],
    ids=["cut", "altered", "newer", "foreign"],
)
def test_a_bad_backup_restores_nothing(past, postgres_server, tmp_path, spoil, complaint):
    url = postgres_server.new_database(migrated=False)
    (tmp_path / "bad").write_bytes(spoil(past.backup.read_bytes()))
    assert complaint in refusal("restore", tmp_path / "bad", url=url)
    assert everything(url) == {}


def test_an_older_backup_is_migrated_as_it_is_restored(postgres_server, postgres_url, tmp_path):
    async def first_schema(database):
        async with database.transaction() as connection:
            await apply_migrations(connection, only=[1, 2, 3, 4])
        await Keys(database).create("acme")

    old, new = (postgres_server.new_database(migrated=False) for _ in range(2))
    on_database(old, first_schema)
    run_cli("backup", tmp_path / "old", env={"REMNANT_DATABASE_URL": old})

    assert "before `remnant migrate`" in refusal("restore", tmp_path / "old", url=postgres_url)
    run_cli("restore", tmp_path / "old", env={"REMNANT_DATABASE_URL": new})
    assert on_database(new, migrate) == []
    assert everything(new)["api_keys"] == everything(old)["api_keys"] != []


def test_a_stopped_folder_is_backed_up_with_every_table_that_lasts(past, postgres_url, tmp_path):
    past.service.cli("backup", tmp_path / "stopped")
    with gzip.open(tmp_path / "stopped") as file:
        tables = json.loads(file.readlines()[1])["tables"]
    left_out = everything(postgres_url).keys() - tables.keys()
    assert left_out <= {"migrations", "workers", "sign_ins", "key_buckets", "event_traces"}
    # A restore would have to set a sequence, and does not.
    assert on_database(postgres_url, lambda database: database.fetch("SELECT FROM pg_sequences")) == []
