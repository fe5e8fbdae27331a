"""`remnant keys` and `remnant migrate`."""

import json
import re

from tests.support.service import eventually, run_cli

EPISODE = {"agent_id": "helper", "content": "I keep bees."}


def create(api, *options):
    printed = api.service.cli("keys", "create", "--tenant", api.tenant, *options).stdout
    assert re.fullmatch(r"rem_sk_\w+\n", printed)
    return api.service.client_with(printed.strip(), api.tenant)


def test_a_new_key_writes_to_its_tenant_until_it_is_revoked(api, service):
    writer = create(api)
    episode_id = writer.post("/episodes", json=EPISODE).json()["episode_id"]
    assert api.get(f"/episodes/{episode_id}").status_code == 200

    key_id = writer.key.removeprefix("rem_sk_")[:12]
    service.cli("keys", "revoke", key_id)
    eventually(lambda: writer.post("/episodes", json=EPISODE).status_code == 401)

    table = service.cli("keys", "list", "--tenant", api.tenant).stdout
    _header, admin, revoked = (line.split() for line in table.splitlines())
    assert (admin[2], admin[-1]) == ("admin", "active")
    assert (revoked[0], revoked[2], revoked[-1]) == (key_id, "write", "revoked")
    assert writer.key not in table


def test_a_key_has_the_role_and_bindings_that_were_asked_for(api, service):
    reader = create(api, "--role", "read", "--agent", "helper", "--user", "ana", "--require-user")
    assert reader.get("/episodes", params={"agent_id": "helper"}).status_code == 200
    assert reader.post("/episodes", json=EPISODE).status_code == 403
    listed = json.loads(service.cli("keys", "list", "--tenant", api.tenant, "--json").stdout)[-1]
    assert [listed[name] for name in ("role", "agent_id", "user_id", "require_user")] == ["read", "helper", "ana", True]


def test_revoking_an_unknown_key_fails_with_one_line(service):
    result = service.cli("keys", "revoke", "0123456789ab", check=False)
    assert result.returncode == 1
    assert re.fullmatch(r"error: No key has that id.*\n", result.stderr)


def test_an_empty_database_asks_for_migration_and_is_migrated_once(postgres_server):
    env = {"REMNANT_DATABASE_URL": postgres_server.new_database(migrated=False)}
    assert "remnant migrate" in run_cli("keys", "create", "--tenant", "acme", env=env, check=False).stderr
    assert run_cli("migrate", env=env).stdout.startswith("Applied 0001_")
    assert run_cli("migrate", env=env).stdout == "The schema is up to date.\n"
    assert run_cli("keys", "create", "--tenant", "acme", env=env).stdout.startswith("rem_sk_")
