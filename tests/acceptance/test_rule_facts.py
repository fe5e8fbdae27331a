"""From what people say to current facts, with no LLM."""

from itertools import permutations

import pytest

from benchmarks.facts.cases import Case
from benchmarks.facts.changes import judge
from tests.support.facts import AGENT, current, intervals, listed, objects, prompt, send, tell


def test_a_new_job_ends_the_old_one(api):
    tell(api, "I work at Larkfield Dairy.", "2024-01-15")
    tell(api, "I've moved to a job at Norrby Glass.", "2024-06-15")

    assert current(api) == ["The user works at Norrby Glass."]
    assert intervals(api) == [("Larkfield Dairy", "2024-01-15", "2024-06-15"), ("Norrby Glass", "2024-06-15", "")]
    told = prompt(api, "Where do I work?")
    assert "The user works at Norrby Glass." in told
    assert "The user works at Larkfield" not in told


@pytest.mark.parametrize("homes", list(permutations([("Tartu", 2019), ("Porto", 2022), ("Tartu", 2025)])))
def test_homes_told_in_any_order_give_the_same_intervals(api, homes):
    for town, year in homes:
        tell(api, f"I live in {town}.", f"{year}-01-01")
        api.consolidate(AGENT)

    assert intervals(api) == [
        ("Tartu", "2019-01-01", "2022-01-01"),
        ("Porto", "2022-01-01", "2025-01-01"),
        ("Tartu", "2025-01-01", ""),
    ]
    assert objects(api, as_of="2023-06-01") == ["Porto"]


def test_moves_told_with_their_years_take_their_places_in_time(api):
    for text in ("I moved to Tartu in 2025.", "I moved to Tartu in 2019.", "I moved to Porto in 2022."):
        tell(api, text, "2026-03-01")

    assert current(api) == ["The user lives in Tartu."]
    assert objects(api, as_of="2023-06-01") == ["Porto"]


def test_repeats_and_rewordings_are_one_fact_shown_once(api):
    sources = [tell(api, text) for text in ("I drink rooibos", "I drink rooibos", "Rooibos is what I drink")]

    assert current(api) == ["The user drinks rooibos."]
    assert sorted(listed(api)[0]["source_episode_ids"]) == sorted(sources)
    assert prompt(api, "What do I drink?").count("drinks rooibos") == 1


@pytest.mark.parametrize("backfilled", [False, True])
def test_going_off_something_ends_the_liking_in_either_order(api, backfilled):
    told = [("I love sailing", "2024-01-01"), ("I've gone off sailing", "2024-06-01")]
    for text, at in reversed(told) if backfilled else told:
        tell(api, text, at)
        api.consolidate(AGENT)

    assert listed(api) == []
    assert [fact["fact"] for fact in listed(api, as_of="2024-03-01")] == ["The user loves sailing."]


def test_a_system_prompt_gives_no_fact(api):
    for day in range(1, 21):
        said = "I get seasick" if day == 9 else f"Hello, what is on at pier {day}?"
        messages = [{"role": "system", "content": "You are Quill, a ferry bot"}, {"role": "user", "content": said}]
        tell(api, at=f"2024-03-{day:02}", messages=messages)

    facts = current(api)
    assert "The user gets seasick." in facts
    assert not [fact for fact in facts if "quill" in fact.lower() or "ferry" in fact.lower()]


def test_other_peoples_tastes_suggestions_and_hypotheticals_are_not_the_users(api):
    tell(api, "My neighbour Teo can't stand coriander.")
    tell(api, "You might enjoy a vegan diet.", role="assistant")
    tell(api, "If I moved to Oslo, would I need a car?")

    assert sorted(current(api)) == ["Teo cannot stand coriander.", "Teo is the user's neighbour."]


def test_an_echoed_prompt_neither_reinforces_a_fact_nor_revives_it(api):
    source = tell(api, "I play the oboe")
    assert current(api) == ["The user plays the oboe."]
    echo = prompt(api, "Which instrument do I play?")
    assert "oboe" in echo

    for _ in range(10):
        tell(api, echo)
    api.consolidate(AGENT)
    [fact] = listed(api)
    assert (fact["source_episode_ids"], fact["evidence_count"]) == ([source], 1)

    assert api.delete(f"/semantic/{fact['semantic_id']}").is_success
    tell(api, echo)
    assert current(api) == []


def test_relative_dates_go_by_the_writers_own_day_by_every_way_in_and_after_a_rebuild(api, service):
    told = {"I adopted a ferret yesterday": "2023-03-15T10:00Z", "I passed my test today": "2024-05-10T21:30-07:00"}
    ways = ["content", "messages", "batch", "bulk"]
    for text, at in told.items():
        tell(api, text, at, user_id="content")
        tell(api, at=at, messages=[{"role": "user", "content": [{"type": "text", "text": text}]}], user_id="messages")
        body = {"agent_id": AGENT, "content": text, "occurred_at": at}
        batch = [{**body, "user_id": "batch"}, {**body, "user_id": "bulk", "priority": "bulk"}]
        send(api, "POST", "/episodes/batch", 201, json={"episodes": batch})
    for way in ways:
        api.consolidate(AGENT, user_id=way)

    def dated():
        return [sorted((f["fact"], f["valid_from"][:10]) for f in listed(api, user_id=way)) for way in ways]

    expected = [
        ("The user adopted a ferret on 14 March 2023.", "2023-03-14"),
        ("The user passed their test on 10 May 2024.", "2024-05-10"),
    ]
    assert dated() == [expected] * len(ways)
    service.cli("rebuild", "--tenant", api.tenant)
    api.settle()
    assert dated() == [expected] * len(ways)


def test_similar_names_are_parsed_as_separate_entities(api):
    episode_id = tell(api, "Locker 41 holds my skis. Locker 42 holds my tent. Romana is visiting Romania.")
    api.settle()

    entities = send(api, "GET", f"/episodes/{episode_id}", 200)["parsed_entities"]
    assert entities == ["Locker 41", "Locker 42", "Romana", "Romania"]


def test_a_topic_that_keeps_coming_up_becomes_one_pattern(api):
    for day, flaw in enumerate(("flat", "dense", "sour", "pale"), 1):
        tell(api, f"Why is my sourdough so {flaw}?", f"2024-03-{day:02}")
        api.consolidate(AGENT)

    [pattern] = listed(api, fact_type="pattern")
    assert (pattern["fact"], pattern["evidence_count"]) == ("The user often brings up sourdough.", 4)


def test_the_benchmark_tells_a_caught_change_from_a_stale_or_a_wrongly_retired_fact(api):
    cases = [
        Case(True, "I drive a Honda Civic.", "Sold the Civic.", "Civic", ""),
        Case(True, "I live in Lisbon.", "Nice weather.", "Lisbon", ""),
        Case(False, "I live in Lisbon.", "I moved to Ghent.", "Lisbon", ""),
        Case(False, "Where do you live? >> Lisbon.", "I'm in Rome this week.", "Lisbon", ""),
    ]
    assert judge(api, cases) == ["caught", "stale", "retired", "kept"]


@pytest.mark.parametrize(
    ("first", "later", "home"),
    [
        ("I live in Tartu.", "I moved to Porto yesterday.", "Porto"),
        ("I live in Tartu.", "I moved to Porto last month.", "Porto"),
        ("I live in Tartu.", "I moved to Porto in 2010.", "Tartu"),
        ("I moved to Tartu yesterday.", "I moved to Porto last month.", "Tartu"),
    ],
)
def test_news_of_a_recent_move_overtakes_what_was_said_just_before(api, first, later, home):
    tell(api, first, "2024-06-15T10:00:00Z")
    api.consolidate(AGENT)
    tell(api, later, "2024-06-15T10:05:00Z")

    assert [fact for fact in current(api) if "lives in" in fact] == [f"The user lives in {home}."]


def test_a_month_in_the_prompt_goes_by_the_tense(api):
    tell(api, "I moved to Porto in March.", "2024-12-20")
    tell(api, "I will visit Tartu in March.", "2024-12-20")
    tell(api, "I start in Tartu on Monday.", "2024-12-18")
    api.settle()

    told = prompt(api, "What about Porto and Tartu?")
    assert "Porto in March. (March = March 2024)" in told
    assert "Tartu in March. (March = March 2025)" in told
    assert "(Monday = 23 December 2024)" in told
