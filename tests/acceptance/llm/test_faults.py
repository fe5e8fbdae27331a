"""A model that is unreadable, cut off, busy, down or slow."""

import json

import pytest

from tests.acceptance.llm.steps import GHENT, episode, status, tell, write
from tests.support.facts import AGENT, objects, send
from tests.support.llm import Reply, fact, lives_in, quoted_in
from tests.support.service import eventually


def test_an_unreadable_reply_is_a_visible_failure_until_a_readable_one_comes(api, llm):
    draft, final = (json.dumps({"facts": [lives_in("Ghent", town)]}) for town in ("Old Ghent", "Ghent"))
    llm.facts = lambda call: ""
    [key] = write(api, "I moved to Ghent.")

    eventually(lambda: status(api)["failed"] == 1)
    assert "no JSON" in episode(api, key)["processing"]["consolidate"]["error"]
    assert not episode(api, key)["consolidated"]

    llm.facts = lambda call: f"<think>{draft}</think>Here you are:\n```json\n{final}\n```"
    eventually(lambda: objects(api) == ["Ghent"] and status(api)["failed"] == 0)


def test_a_reply_that_is_cut_off_is_asked_for_again_on_less_input(api, llm):
    foods = ["kiwi", "latex", "nickel", "pollen", "sesame"]
    said = [
        fact(f"I'm allergic to {food}", f"The user is allergic to {food}.", ("user", "allergic_to", food))
        for food in foods
    ]

    def two_at_most(call):
        answer = quoted_in(call, said)
        return answer if len(answer["facts"]) <= 2 else Reply(json.dumps(answer)[:200], finish_reason="length")

    llm.facts = two_at_most
    tell(api, " ".join(f"I'm allergic to {food}." for food in foods))

    assert (sorted(objects(api)), len(llm.asked("facts"))) == (foods, 5)


def test_a_reply_that_is_always_cut_off_fails_in_view_and_its_stream_goes_on(api, llm):
    cut = Reply('{"facts": [', finish_reason="length")
    llm.facts = lambda call: cut if any("endless" in m["text"] for m in call.messages) else quoted_in(call, [GHENT])
    endless, _ = write(api, "An endless tale. " * 100, "I moved to Ghent.")

    eventually(lambda: objects(api) == ["Ghent"] and status(api)["failed"] == 1)
    assert "cut off" in status(api)["errors"][0]["error"]
    assert (
        min(
            len(message["text"])
            for call in llm.asked("facts")
            for message in call.messages
            if "endless" in message["text"]
        )
        > 200
    )
    send(api, "DELETE", f"/episodes/{endless}", 200)
    eventually(lambda: status(api)["failed"] == 0)


def test_after_a_429_the_work_waits_as_long_as_was_asked(api, llm):
    replies = [Reply("slow down", status=429, headers={"Retry-After": "1"})]
    llm.facts = lambda call: replies.pop() if replies else quoted_in(call, [GHENT])
    tell(api, "I moved to Ghent.")

    refused, answered = llm.asked("facts")
    assert (objects(api), answered.at >= refused.at + 1) == (["Ghent"], True)


@pytest.mark.parametrize(("kind", "stage"), [("parse", "parse"), ("facts", "consolidate")])
def test_an_outage_shows_in_status_delays_no_search_and_ends_by_itself(api, llm, kind, stage):
    parse = llm.parse
    setattr(llm, kind, lambda call: Reply("down", status=503))
    [key] = write(api, "I moved to Ghent.")

    def past_the_retry_limit():
        return {e["stage"] for e in status(api)["errors"] if e["attempts"] > 3 and "503" in e["error"]}

    eventually(lambda: past_the_retry_limit() == {stage})
    eventually(lambda: episode(api, key)["processing"]["embed"]["state"] == "done")
    assert status(api)["failed"] == 0

    llm.parse = parse
    llm.finds(GHENT)
    eventually(lambda: objects(api) == ["Ghent"])
    assert api.settle()["errors"] == []


@pytest.mark.parametrize("kind", ["parse", "facts"])
def test_nothing_comes_of_an_episode_erased_while_the_model_holds_its_reply(api, llm, kind):
    llm.finds(GHENT, fact("My therapist is Ysolde", "The user's therapist is Ysolde.", ("user", "therapist", "Ysolde")))
    llm.parse = lambda call: {
        "episodes": [{"id": e["id"], "entities": ["Ysolde", "Ghent"]} for e in call.data["episodes"]]
    }
    with llm.holding(kind) as asked:
        erased, kept = write(api, "My therapist is Ysolde.", "I moved to Ghent.")
        assert asked.wait(60)
        send(api, "DELETE", f"/episodes/{erased}", 200)
        asked_before = len(llm.calls)

    assert api.consolidate(AGENT)["failed"] == 0
    assert (objects(api, mode="history"), episode(api, kept)["consolidated"]) == (["Ghent"], True)
    assert not any("Ysolde" in call.text for call in llm.calls[asked_before:])
    graph = api.get(f"/graph/{AGENT}").text
    assert ("Ghent" in graph, "Ysolde" in graph, erased in graph) == (True, False, False)
    left = "SELECT FROM payloads WHERE body::text LIKE '%Ysolde%' UNION ALL SELECT FROM embeddings WHERE event_id = $1"
    assert api.service.sql(left, erased) == []
