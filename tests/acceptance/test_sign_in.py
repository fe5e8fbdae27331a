"""What the dashboard needs of the service: its files, a sign-in that holds no key, and a list of users."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from remnant_core.auth.keys import digest_of
from tests.support.calls import AGENT, answer, listing, refusal, try_write, write
from tests.support.service import eventually

ROUTES = ["POST /dashboard/links", "POST /dashboard/tokens", "GET /dashboard/token", "DELETE /dashboard/token"]


def send(api, route, secret):
    return api.request(*route.split(), headers={"X-API-Key": secret})


def new_code(api):
    return answer(api.post("/dashboard/links"), 201)["secret"]


def new_token(api):
    return answer(send(api, "POST /dashboard/tokens", new_code(api)), 201)["secret"]


def test_the_files_need_no_key_and_come_with_a_strict_policy(service):
    with httpx.Client(base_url=service.url, trust_env=False) as anyone:
        page = anyone.get("/")
        policy = page.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert not re.search(r"unsafe|\*|https?:", policy)
        script = anyone.get(re.search(r'<script .*src="(.+?)"', page.text)[1])
        assert script.headers["content-type"].startswith("text/javascript")
        assert anyone.get(script.url, headers={"If-None-Match": script.headers["etag"]}).status_code == 304
        for name in ("nothing.js", "pages", "%2e%2e/files.py"):
            refusal(anyone.get(f"/dashboard/static/{name}"), 404)


@pytest.mark.parametrize("route", ROUTES)
def test_a_missing_key_a_wrong_one_and_the_service_credential_are_refused(api, route):
    for secret in ("", api.key[:-1]):
        refusal(send(api, route, secret), 401)
    assert send(api, route, api.service.settings.service_key.get_secret_value()).status_code in (401, 403)


def test_a_code_is_good_for_one_token_and_nothing_else(api):
    code = new_code(api)
    for route in ("GET /agents", "POST /dashboard/links"):
        refusal(send(api, route, code), 401)
    with ThreadPoolExecutor(6) as racers:
        statuses = racers.map(lambda _: send(api, "POST /dashboard/tokens", code).status_code, range(6))
    assert sorted(statuses) == [201, 401, 401, 401, 401, 401]


def test_a_token_may_do_what_its_key_may_but_cannot_prolong_itself(api):
    write(api, "Bo sails.", user_id="bo")
    browser = api.service.client_with(new_token(api.with_key("read", user_id="ana")))
    grant = {"tenant": api.tenant, "role": "read", "agent_id": None, "user_id": "ana", "require_user": False}
    assert answer(browser.get("/dashboard/token")) == grant
    assert listing(browser)["total"] == 0
    refusal(try_write(browser, "Hello."), 403)
    for route in ("POST /dashboard/links", "POST /dashboard/tokens"):
        refusal(send(api, route, browser.key), 401)


@pytest.mark.parametrize("ending", ["expired", "revoked"])
def test_codes_and_tokens_end_with_their_time_or_their_key(api, ending):
    service, code, token = api.service, new_code(api), new_token(api)
    digests = [digest_of(code), digest_of(token)]
    assert send(api, "GET /agents", token).is_success
    if ending == "expired":
        service.sql("UPDATE sign_ins SET expires_at = now() WHERE digest = ANY($1)", digests)
    else:
        service.cli("keys", "revoke", api.key)
    assert "remnant dashboard" in refusal(send(api, "POST /dashboard/tokens", code), 401)
    eventually(lambda: send(api, "GET /agents", token).status_code == 401)
    assert not [secret for secret in (code, token, api.key) if secret in service.logs()]
    new_code(service.client())
    assert service.sql("SELECT FROM sign_ins WHERE digest = ANY($1) AND expires_at <= now()", digests) == []


def test_users_are_listed_as_far_as_the_key_sees_them_and_until_they_are_erased(api):
    def users(client=api, **filters):
        return [user["user_id"] for user in listing(client, "/users", **filters)["users"]]

    write(api, "Mine.", user_id="ana")
    write(api, "Mine too.", user_id="ana", scope="profile")
    write(api, "For all.", user_id="bo_100%", scope="agent")
    write(api, "Elsewhere.", user_id="cy", agent_id="other", scope="profile")
    assert (users(), users(agent_id=AGENT)) == (["ana", "bo_100%", "cy"], ["ana", "bo_100%"])
    assert (users(contains="AN"), users(contains="%")) == (["ana"], ["bo_100%"])
    assert (users(limit=1, offset=2), listing(api, "/users", limit=1)["total"]) == (["cy"], 3)
    assert (users(api.with_key(user_id="ana")), users(api.with_key(agent_id="other"))) == (["ana"], ["cy"])
    answer(api.post("/erase", json={"user_id": "ana"}), 202)
    assert users() == ["bo_100%", "cy"]
