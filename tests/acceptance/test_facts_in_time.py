"""Stated facts: repeats, supersession, and the two time axes."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from uuid import uuid4

import pytest

from tests.support.facts import AGENT, intervals, listed, lives_in, objects, reread, say, send, state

MOVES = [("Tartu", "2019-01-01"), ("Porto", "2022-01-01"), ("Tartu", "2025-01-01")]


@pytest.mark.parametrize("moves", list(permutations(MOVES)))
def test_the_order_of_writing_does_not_change_the_intervals(api, moves):
    for town, since in moves:
        slot = {"subject": "user", "predicate": "lives_in", "object": town, "cardinality": "one"}
        api.post("/semantic", json={"agent_id": AGENT, "fact": town, "valid_from": since, **slot}).raise_for_status()

    assert intervals(api) == [
        ("Tartu", "2019-01-01", "2022-01-01"),
        ("Porto", "2022-01-01", "2025-01-01"),
        ("Tartu", "2025-01-01", ""),
    ]
    assert objects(api, as_of="2023-06-01") == ["Porto"]
    first, second, third = listed(api, mode="history")
    assert [fact["version"] for fact in (first, second, third)] == [1, 2, 3]
    assert [fact["status"] for fact in (first, second, third)] == ["superseded", "superseded", "active"]
    assert (first["superseded_by"], third["supersedes"]) == (second["semantic_id"], [second["semantic_id"]])
    assert listed(api) == [third]
    assert listed(api, active=False) == [first, second]


def test_known_at_gives_what_was_believed_before_a_backfill(api):
    tartu = lives_in(api, "Tartu", "2019-01-01")
    lives_in(api, "Porto", "2022-01-01")

    assert objects(api, as_of="2023-01-01") == ["Porto"]
    assert objects(api, as_of="2023-01-01", known_at=tartu["created_at"]) == ["Tartu"]
    assert listed(api, known_at=tartu["created_at"]) == [tartu]
    assert listed(api, known_at="2020-01-01", mode="history") == []


def test_a_repeat_in_other_words_or_letter_case_reinforces(api):
    sources = [say(api, text) for text in ("rooibos again", "still rooibos", "always rooibos")]
    first = state(api, "I drink rooibos", source_episode_ids=sources[:1])
    state(api, "i really drink Rooibos!", 200, source_episode_ids=sources[1:2])
    last = state(api, "Rooibos is what I drink.", 200, source_episode_ids=sources[2:])

    assert listed(api) == [last]
    assert (last["semantic_id"], last["fact"]) == (first["semantic_id"], "Rooibos is what I drink.")
    assert (last["source_episode_ids"], last["evidence_count"]) == (sources, 3)


@pytest.mark.parametrize(
    "pair",
    [
        ("Ana admires Ben.", "Ben admires Ana."),
        ("I take vitamin A daily.", "I take vitamin daily."),
        ("I write C++.", "I write C."),
        ("I drink tea.", "I don't drink tea."),
        ("The limit is -5.", "The limit is 5."),
        ("I lived in Porto.", "I live in Porto."),
    ],
)
def test_sentences_that_only_look_alike_stay_apart(api, pair):
    assert len({state(api, sentence)["semantic_id"] for sentence in pair}) == 2


def test_many_valued_slots_and_other_subjects_stand_side_by_side(api):
    for allergy in ("kiwi", "latex"):
        state(api, f"Allergic to {allergy}.", subject="user", predicate="allergic_to", object=allergy)
    for who, clinic in (("user", "Holm"), ("sister", "Brae")):
        state(api, f"{who}: {clinic}", subject=who, predicate="works_at", object=clinic, cardinality="one")

    assert objects(api) == ["kiwi", "latex", "Holm", "Brae"]


def test_slots_do_not_cross_scopes_users_or_sessions(api):
    places = [{}, {"user_id": "b"}, {"scope": "agent"}, {"scope": "profile"}]
    places += [{"scope": "session", "session_id": name} for name in ("one", "two")]
    facts = [lives_in(api, f"Town {n}", f"202{n}-01-01", **place) for n, place in enumerate(places)]

    assert listed(api) == facts
    refusal = state(api, "Moved.", 400, user_id="b", supersedes=[facts[0]["semantic_id"]])
    assert "another scope" in refusal["error"]


@pytest.mark.parametrize("since", [None, "2001-01-01"])
def test_supersedes_is_honoured_whatever_the_dates(api, since):
    old = state(api, "We deploy on Fridays.")
    new = state(api, "We deploy on Tuesdays.", supersedes=[old["semantic_id"]], valid_from=since)

    assert listed(api) == [new]
    assert (new["version"], new["supersedes"]) == (2, [old["semantic_id"]])
    assert (reread(api, old)["status"], reread(api, old)["superseded_by"]) == ("superseded", new["semantic_id"])


def test_superseding_a_later_value_of_the_same_slot_leaves_the_new_one_current(api):
    wrong = lives_in(api, "Porto", "2024-01-01")
    lives_in(api, "Tartu", "2020-01-01", supersedes=[wrong["semantic_id"]])

    assert objects(api) == objects(api, as_of="2024-06-01") == ["Tartu"]


def test_superseding_the_same_value_amends_it(api):
    old = lives_in(api, "Porto", "2020-01-01", expires_at="2999-01-01", metadata={"draft": True})
    new = lives_in(api, "Porto", "2022-01-01", fact_type="correction", supersedes=[old["semantic_id"]])

    assert listed(api) == [new]
    assert (new["version"], new["expires_at"], new["metadata"], objects(api, as_of="2021-01-01")) == (2, None, {}, [])


def test_a_correction_says_that_the_old_value_was_never_true(api):
    typo = lives_in(api, "Gent", "2020-01-01")
    lives_in(api, "Genk", "2024-01-01", fact_type="correction")

    assert objects(api, as_of="2021-01-01") == ["Genk"]
    assert objects(api, as_of="2021-01-01", known_at=typo["created_at"]) == ["Gent"]


def test_merging_retires_the_facts_merged(api):
    parts = [state(api, "I keep hens."), state(api, "I keep ducks.")]
    merges = [{"type": "merges", "semantic_id": part["semantic_id"]} for part in parts]
    whole = state(api, "I keep hens and ducks.", relations=merges)

    assert listed(api) == [whole]
    assert whole["relations"] == merges


@pytest.mark.parametrize("backfilled", [False, True])
def test_a_value_is_replaced_across_slots_in_either_order(api, backfilled):
    love = {"subject": "user", "predicate": "likes", "object": "sailing"}
    writes = [
        lambda: state(api, "Loves sailing.", **love, valid_from="2020-01-01"),
        lambda: state(api, "Has gone off sailing.", replaces=[love], valid_from="2024-01-01"),
    ]
    for write in writes[:: -1 if backfilled else 1]:
        write()

    old, new = listed(api, mode="history")
    assert (old["superseded_by"], old["valid_until"][:4], new["active"]) == (new["semantic_id"], "2024", True)


def test_a_batch_commits_whole_or_not_at_all(api):
    old, episode = state(api, "I love sailing."), say(api, "I've gone off sailing.")
    good = {"agent_id": AGENT, "fact": "I dislike sailing.", "source_episode_ids": [episode]}
    batch = {"memories": [good], "retract": [old["semantic_id"]], "consolidated_episode_ids": [episode]}

    bad = good | {"source_episode_ids": [str(uuid4())]}
    refusal = send(api, "POST", "/semantic/batch", 404, json=batch | {"memories": [good, bad]})
    assert [item["index"] for item in refusal["errors"]] == [1]
    assert listed(api, mode="history") == [old]

    answer = send(api, "POST", "/semantic/batch", 201, json=batch)
    assert listed(api) == answer["memories"]
    assert answer["retracted"][0]["status"] == "superseded"
    marked = send(api, "GET", f"/episodes/{episode}", 200)
    assert (marked["consolidated"], marked["consolidated_into"]) == (True, [answer["memories"][0]["semantic_id"]])


def test_valid_from_defaults_to_the_evidence_and_keeps_its_offset(api):
    episode = say(api, "Passed!", occurred_at="2024-05-10T21:30:00-07:00")

    assert state(api, "Passed the test.", source_episode_ids=[episode])["valid_from"] == "2024-05-10T21:30:00-07:00"


def test_facts_lapse_and_begin_by_the_clock(api):
    lapsed = state(api, "On call.", valid_from="2020-01-01", expires_at="2020-01-08")
    stale = state(api, "Old offer.", expires_at="2020-01-08")
    now = lives_in(api, "Tartu", "2020-01-01")
    later = lives_in(api, "Porto", "2999-01-01")

    assert (lapsed["status"], stale["status"], later["active"]) == ("expired", "expired", False)
    assert [(fact["semantic_id"], fact["status"]) for fact in listed(api)] == [(now["semantic_id"], "active")]
    assert {fact["fact"] for fact in listed(api, as_of="2020-01-03")} == {"On call.", now["fact"]}
    assert "valid_until" in state(api, "Backwards.", 400, valid_from="2021-01-01", valid_until="2020-01-01")["error"]


def test_archive_hides_a_fact_until_it_is_restored_or_stated_again(api):
    fact = state(api, "I play the oboe.")
    path = f"/semantic/{fact['semantic_id']}"

    assert send(api, "PATCH", path, 200, json={"status": "archived"})["status"] == "archived"
    assert listed(api) == []
    assert send(api, "PATCH", path, 200, json={"active": True}) == fact
    send(api, "PATCH", path, 200, json={"active": False})
    assert state(api, "I play the oboe.", 200)["active"]
    send(api, "PATCH", path, 400, json={"status": "superseded"})


def test_reinforcing_restarts_the_decay_clock_and_adds_no_evidence(api):
    fact = state(api, "I play the oboe.", valid_from="2020-01-01")
    fresh = send(api, "POST", f"/semantic/{fact['semantic_id']}/reinforce", 200)

    assert fresh["reinforced_at"] > fact["created_at"] > fact["reinforced_at"]
    assert fresh["evidence_count"] == 1


def test_an_idempotency_key_adds_no_evidence_and_outlives_erasure(api):
    fact = state(api, "I play the oboe.", idempotency_key="k")

    assert state(api, "I play the oboe.", 200, idempotency_key="k") == fact
    state(api, "I play the flute.", 409, idempotency_key="k")
    send(api, "DELETE", f"/semantic/{fact['semantic_id']}", 200)
    state(api, "I play the oboe.", 410, idempotency_key="k")


def test_of_home_towns_written_at_once_one_is_current(api):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: lives_in(api, f"Town {n}", None), range(8)))

    assert len(listed(api)) == 1
    assert [fact["version"] for fact in listed(api, mode="history")] == list(range(1, 9))


def test_type_aliases_filters_and_any_script_are_kept(api):
    rule = state(api, "Answer briefly.", fact_type="RULE", domain="Style")
    famous = state(api, "青岛以啤酒闻名。", fact_type="fact", subject="青岛", predicate="以...闻名", object="啤酒")

    assert listed(api, fact_type="instruction") == listed(api, domain="style") == [rule]
    assert (famous["fact_type"], reread(api, famous)["predicate"]) == ("factual", "以...闻名")


def test_explain_gives_quotes_versions_relations_and_origin(api):
    episode = say(api, "Big news: I moved to Ghent.")
    old = lives_in(api, "Lisbon", "2020-01-01")
    origin = {"model": "my-extractor", "policy": "3"}
    new = lives_in(api, "Ghent", "2024-01-01", quotes=[{"episode_id": episode, "start": 10, "end": 26}], origin=origin)
    detail = state(api, "Near the station.", relations=[{"type": "extends", "semantic_id": new["semantic_id"]}])

    why = send(api, "GET", f"/semantic/{new['semantic_id']}/explain", 200)
    assert [(source["episode_id"], source["quotes"]) for source in why["sources"]] == [(episode, ["I moved to Ghent"])]
    assert [fact["semantic_id"] for fact in why["history"]] == [old["semantic_id"], new["semantic_id"]]
    assert [(r["type"], r["direction"], r["memory"]) for r in why["relations"]] == [("extends", "incoming", detail)]
    assert [said["origin"] for said in why["statements"]] == [origin]


def test_explain_names_the_episode_behind_the_fact_that_ended_one(api):
    episode = say(api, "Spruce it is, from now on.")
    old = state(api, "The deck is pine.", valid_from="2024-01-01")
    state(api, "The deck is spruce.", supersedes=[old["semantic_id"]], source_episode_ids=[episode])

    said = send(api, "GET", f"/semantic/{old['semantic_id']}/explain", 200)["statements"]
    assert [(each["kind"], each["source_episode_ids"]) for each in said] == [
        ("assertion", []),
        ("retraction", [episode]),
    ]


def test_explain_keeps_another_users_episode_from_a_bound_key(api):
    episode = say(api, "The door code is on the fridge.", user_id="ana")
    shared = state(api, "The office has a door code.", scope="agent", user_id="ana", source_episode_ids=[episode])

    with api.with_key("read", user_id="ben") as ben:
        assert send(ben, "GET", f"/semantic/{shared['semantic_id']}/explain", 200)["sources"] == []


def test_a_repeat_brings_its_wording_unless_it_is_older(api):
    slot = {"subject": "user", "predicate": "has", "object": "cats"}
    state(api, "Has 2 cats.", **slot, valid_from="2022-01-01")
    state(api, "Has 3 cats.", 200, **slot, valid_from="2024-01-01")

    assert state(api, "Has 1 cat.", 200, **slot, valid_from="2020-01-01")["fact"] == "Has 3 cats."


def test_a_backdated_correction_replaces_the_value_that_follows_it(api):
    lives_in(api, "Porto", None)
    lives_in(api, "Braga", "2019-01-01", fact_type="correction")

    assert objects(api) == ["Braga"]


def test_a_value_that_ended_at_some_past_time_displaces_nothing(api):
    lives_in(api, "Porto", "2020-01-01")
    lives_in(api, "Tartu", None, valid_until="2023-01-01")

    assert objects(api) == ["Porto"]


def test_a_shared_fact_is_listed_for_each_agent_that_stated_it(api):
    state(api, "Is left-handed.", scope="profile", agent_id="one")
    fact = state(api, "Is left-handed.", 200, scope="profile", agent_id="two")

    assert (listed(api, agent_id="one"), listed(api, agent_id="two"), listed(api)) == ([fact], [fact], [])
