"""Work that fails for a while: it shows, it can be listed and retried, and it gets finished."""

import json

import pytest

from tests.support.calls import AGENT, answer, listing, post, read, refusal, write
from tests.support.clients import KINDS, open_client
from tests.support.llm import running_llm


@pytest.fixture(scope="module")
def llm():
    with running_llm() as llm:
        yield llm


@pytest.fixture(scope="module")
def patient(start_module_service, llm):
    """One failure makes a dead letter, and nothing is retried unasked while a test runs."""
    return start_module_service(llm.env | {"REMNANT_MAX_ATTEMPTS": "1", "REMNANT_RETRY_SECONDS": "3600"})


@pytest.fixture
def api(patient, llm):
    llm.reset()
    llm.parse = lambda call: "No JSON here."
    return patient.client()


def letters(api, **filters):
    return [letter["event_id"] for letter in listing(api, "/dead-letters", **filters)["dead_letters"]]


def retry(api, **choice):
    return answer(post(api, "/dead-letters/retry", **choice), 202)["retried"]


def fail(api, **fields):
    episode_id = write(api, "My therapist is Ysolde.", **fields)
    api.settle()
    return episode_id


def test_a_dead_letter_is_listed_without_content_and_a_retry_finishes_it(api, llm):
    episode_id = fail(api)
    page = listing(api, "/dead-letters")
    (letter,) = page["dead_letters"]
    assert (page["total"], letter["stage"], letter["items"], letter["attempts"]) == (1, "parse", [episode_id], 1)
    assert (letter["event_type"], letter["tenant"]) == ("episode_written", api.tenant)
    assert "LLM" in letter["error"]
    assert "Ysolde" not in str(page)

    assert (retry(api), api.settle()["failed"]) == (1, 1)
    assert listing(api, "/dead-letters")["dead_letters"][0]["attempts"] == 2

    llm.reset()
    assert (retry(api), api.settle()["failed"], letters(api)) == (1, 0, [])
    assert read(api, episode_id)["processing"]["parse"]["state"] == "done"


def test_filters_and_keys_choose_which_are_listed_and_retried(api, llm):
    stranger = api.service.client()
    ana, bo, other, foreign = fail(api, user_id="ana"), fail(api, user_id="bo"), fail(api, agent_id="x"), fail(stranger)
    assert letters(api) == [ana, bo, other]
    assert (letters(api, limit=1, offset=1), listing(api, "/dead-letters", limit=1)["total"]) == ([bo], 3)
    assert (letters(api, agent_id=AGENT), letters(api, stage="embed")) == ([ana, bo], [])
    as_ana = api.with_key(user_id="ana")
    assert letters(as_ana) == [ana]
    assert "stage" in refusal(api.get("/dead-letters", params={"stage": "bake"}))

    llm.reset()
    assert retry(api, event_ids=[]) == retry(api, event_ids=[foreign]) == retry(api, stage="link") == 0
    assert (retry(as_ana, event_ids=[bo]), retry(as_ana), retry(api, event_ids=[other])) == (0, 1, 1)
    api.settle()
    assert (letters(api), letters(stranger)) == ([bo], [foreign])


def test_an_operator_lists_and_retries_them_from_the_command_line(api, llm):
    first, second, cli = fail(api), fail(api), api.service.cli
    assert first in cli("dead-letters", "list").stdout
    printed = cli("dead-letters", "list", "--tenant", api.tenant, "--stage", "parse", "--json").stdout
    assert json.loads(printed) == listing(api, "/dead-letters")
    assert "no tenant named" in cli("dead-letters", "retry", "--tenant", "nobody", check=False).stderr

    llm.reset()
    assert cli("dead-letters", "retry", first).stdout == "Dead letters to be tried again: 1.\n"
    api.settle()
    assert letters(api) == [second]


@pytest.mark.parametrize("kind", KINDS)
def test_the_sdk_lists_and_retries_them(api, llm, kind):
    episode_id = fail(api)
    with open_client(kind, api.url, api.key) as client:
        (letter,) = client.dead_letters.list(agent_id=AGENT, stage="parse").dead_letters
        assert letter.items == [episode_id]
        llm.reset()
        assert [client.dead_letters.retry(ids).retried for ids in ([], [letter.event_id])] == [0, 1]
        assert client.wait_until_settled().failed == 0
