"""Writing, reading and listing episodes, and the agents and events that come of them."""

from datetime import datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.calls import (
    AGENT,
    answer,
    contents,
    hits,
    listing,
    post,
    read,
    refusal,
    retrieve,
    settle,
    state,
    try_write,
    write,
    write_all,
)


def test_a_write_is_acknowledged_and_reads_back_with_its_defaults(api):
    receipt = answer(try_write(api, "Hello.", session_id=""), 201)
    assert receipt.keys() == {"episode_id", "agent_id", "created_at", "status", "position"}
    assert (receipt["agent_id"], receipt["status"], receipt["position"]) == (AGENT, "written", 1)
    episode = read(api, receipt["episode_id"])
    defaults = {"user_id": "default", "project_id": "default", "session_id": None, "scope": "user", "role": "user"}
    assert episode.items() >= {**defaults, "speaker": None, "outcome": "unknown", "metadata": {}}.items()
    assert episode["created_at"] == receipt["created_at"]
    assert datetime.fromisoformat(episode["occurred_at"]) <= datetime.fromisoformat(episode["created_at"])


def test_every_field_reads_back_as_it_was_written(api):
    fields = {"user_id": "ana", "session_id": "s1", "role": "tool", "speaker": "grep", "outcome": "partial"}
    fields["metadata"] = {"big": 2**70, "share": 0.1, "none": None, "nested": [{"ü": True}]}
    episode = read(api, write(api, "  Two\n\nlines. ", **fields))
    assert episode.items() >= {**fields, "raw_content": "  Two\n\nlines. "}.items()


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"content": ""},
        {"content": " \n\t\u00a0"},
        {"content": "\x00"},
        {"messages": []},
        {"messages": [{"role": "user", "content": None}]},
        {"messages": [{"content": "No role."}]},
        {"content": "Both.", "messages": [{"role": "user", "content": "Both."}]},
        {"content": "No time.", "priority": "bulk"},
    ],
)
def test_an_episode_that_is_blank_or_incomplete_is_refused(api, fields):
    refusal(try_write(api, **fields))
    assert listing(api, "/events")["total"] == listing(api, "/agents")["total"] == 0


def test_parsed_fields_are_neutral_and_never_null_until_the_parse(api):
    write(api, "Hello.")
    settle(api)
    stream_id = listing(api, "/events")["events"][0]["stream_id"]
    lease = "UPDATE checkpoints SET lease = $2, due_at = now() + $3 WHERE stream_id = $1 AND stage = 'parse'"
    # As if another worker were busy with this stream's parsing.
    api.service.sql(lease, stream_id, uuid4(), timedelta(hours=1))
    try:
        episode = read(api, write(api, "Can Marta fix the failing build?"))
    finally:
        api.service.sql(lease, stream_id, None, timedelta())
    neutral = {"intent": "", "parsed_entities": [], "domain": "general", "emotion_signal": "", "importance_score": 0.5}
    assert episode.items() >= neutral.items()
    assert episode["processing"]["parse"] == {"state": "pending", "error": None}


def test_parsing_fills_in_the_fields_and_each_stage_reports(api):
    episode_id = write(api, "Can you fix the failing Python build before Marta deploys it?", outcome="failure")
    api.consolidate(AGENT)
    episode = read(api, episode_id)
    assert episode["intent"]
    assert "Marta" in episode["parsed_entities"]
    assert 0 <= episode["importance_score"] <= 1
    assert {name: stage["state"] for name, stage in episode["processing"].items()} == dict.fromkeys(
        ("embed", "link", "parse", "consolidate"), "done"
    )
    assert listing(api, domain=episode["domain"])["total"] == 1
    assert listing(api, domain="no such domain")["total"] == 0


def test_without_extraction_an_episode_is_searchable_and_gives_no_facts(api):
    episode_id = write(api, "I live in Lisbon.", extract=False)
    api.consolidate(AGENT)
    assert hits(retrieve(api, "Where do I live?")) == [episode_id]
    assert listing(api, "/semantic")["total"] == 0


def test_a_bulk_episode_is_processed_like_any_other(api):
    episode_id = write(api, "I live in Lisbon.", priority="bulk", occurred_at="2020-01-01")
    api.consolidate(AGENT)
    assert [fact["source_episode_ids"] for fact in listing(api, "/semantic")["memories"]] == [[episode_id]]


def test_a_full_batch_over_several_streams_is_answered_in_order(api):
    episodes = [{"agent_id": f"a{n % 2}", "content": f"n{n}", "extract": False} for n in range(500)]
    receipts = answer(post(api, "/episodes/batch", episodes=episodes), 201)["episodes"]
    stored = {episode["episode_id"]: episode["raw_content"] for episode in listing(api, limit=500)["episodes"]}
    assert [stored[receipt["episode_id"]] for receipt in receipts] == [episode["content"] for episode in episodes]
    assert [receipt["position"] for receipt in receipts[::2]] == list(range(1, 251))
    # Spare the other tests the wait for these to be embedded.
    answer(post(api, "/erase", user_id="default"), 202)


def test_a_batch_is_all_or_none_and_names_each_fault(api):
    good = {"agent_id": AGENT, "content": "Hello."}
    for faults in ([{**good, "content": " "}, {"content": "No agent."}], [{**good, "userid": "ana"}, "text"]):
        response = post(api, "/episodes/batch", episodes=[good, faults[0], good, faults[1]])
        refusal(response)
        assert [item["index"] for item in response.json()["errors"] if item["error"]] == [1, 3]
    assert listing(api)["total"] == 0


def test_a_listing_is_paged_in_order_of_occurrence(api):
    for day in (3, 1, 5, 2, 4):
        write(api, f"day {day}", occurred_at=f"2024-01-0{day}")
    pages = [listing(api, limit=2, offset=offset) for offset in (0, 2, 4, 6)]
    assert [episode["raw_content"][-1] for page in pages for episode in page["episodes"]] == list("54321")
    assert {page["total"] for page in pages} == {5}


def test_every_id_in_a_listing_is_an_optional_filter(api):
    write(api, "a", user_id="ana", session_id="s1", outcome="success")
    write(api, "b", user_id="ana")
    write(api, "c", agent_id="other", session_id="s1")
    assert contents(api) == ["a", "b", "c"]
    assert contents(api, agent_id=AGENT) == contents(api, user_id="ana") == ["a", "b"]
    assert contents(api, session_id="s1") == ["a", "c"]
    assert contents(api, user_id="ana", session_id="s1") == contents(api, outcome="success") == ["a"]
    assert contents(api, agent_id="nobody") == []


def test_a_consolidator_of_ones_own_marks_an_episode_idempotently(api):
    marked, _ = write_all(api, ["a", "b"], extract=False)
    body = {"semantic_ids": [state(api, "Ana rows.")["semantic_id"]]}
    for _ in range(2):
        episode = answer(api.patch(f"/episodes/{marked}/consolidated", json=body))
        assert (episode["consolidated"], episode["consolidated_into"]) == (True, body["semantic_ids"])
    assert listing(api, "/events", type="episodes_consolidated")["total"] == 1
    assert (contents(api, consolidated=True), contents(api, consolidated=False)) == (["a"], ["b"])
    refusal(api.patch(f"/episodes/{marked}/consolidated", json={"semantic_ids": [str(uuid4())]}), 404)


def test_an_agent_exists_from_its_first_write_and_counts_its_memories(api):
    refusal(api.get(f"/agents/{AGENT}"), 404)
    write(api, "a", user_id="ana", extract=False)
    write(api, "b", user_id="bo", extract=False)
    state(api, "Ana rows.")
    agent = answer(api.get(f"/agents/{AGENT}"))
    assert (agent["total_episodes"], agent["total_semantic_memories"]) == (2, 1)
    assert datetime.fromisoformat(agent["last_active_at"]) > datetime.fromisoformat(agent["created_at"])
    assert answer(api.with_key("read", user_id="bo").get(f"/agents/{AGENT}"))["total_episodes"] == 1


def test_an_agent_is_made_with_its_own_id_or_a_chosen_one(api):
    made = answer(post(api, "/agents", name="Ferry", description="Sells tickets."), 201)
    assert answer(api.get(f"/agents/{made['agent_id']}")) == made
    assert (made["name"], made["description"], made["total_episodes"]) == ("Ferry", "Sells tickets.", 0)
    answer(post(api, "/agents", name="Quill", agent_id=AGENT), 201)
    page = listing(api, "/agents", limit=1, offset=1)
    assert ([agent["agent_id"] for agent in page["agents"]], page["total"]) == ([AGENT], 2)


def test_the_log_is_paged_with_rising_positions_and_times(api):
    written = write_all(api, ["a", "b", "c"])
    write(api, "d", agent_id="other")
    api.consolidate(AGENT)
    settle(api)
    log = listing(api, "/events", agent_id=AGENT)
    events = log["events"]
    assert [event["event_id"] for event in events[:3]] == written
    assert [event["position"] for event in events] == list(range(1, log["total"] + 1))
    times = [datetime.fromisoformat(event["recorded_at"]) for event in events]
    assert times == sorted(set(times))
    assert listing(api, "/events", agent_id=AGENT, limit=2, offset=1) == {"events": events[1:3], "total": log["total"]}
