"""What the consolidate stage does around the rules."""

from tests.support.facts import AGENT, listed, objects, say, send
from tests.support.service import eventually


def tell(api, content, **fields):
    episode_id = say(api, content, extract=True, **fields)
    assert api.consolidate(AGENT)["failed"] == 0
    return episode_id


def test_consolidation_runs_unasked_and_leaves_extract_false_alone(api):
    say(api, "I work at Norrby Glass.")
    told = say(api, "I live in Lisbon.", extract=True)

    assert eventually(lambda: objects(api)) == ["Lisbon"]
    marked = send(api, "GET", "/episodes", 200, params={"agent_id": AGENT, "consolidated": True})["episodes"]
    assert [episode["episode_id"] for episode in marked] == [told]


def test_a_fact_has_the_scope_and_ids_of_its_source(api):
    tell(api, "I live in Lisbon.", scope="session", session_id="one")
    tell(api, "I live in Ghent.", scope="session", session_id="two")

    assert [(fact["object"], fact["scope"], fact["session_id"]) for fact in listed(api)] == [
        ("Lisbon", "session", "one"),
        ("Ghent", "session", "two"),
    ]


def test_a_topic_that_recurs_across_runs_is_one_pattern(api):
    questions = ["How do I feed a sourdough starter?", "Why is sourdough dense?", "Can sourdough be frozen?"]
    questions.append("How long should sourdough prove?")
    asked = []
    for day, question in enumerate(questions, 1):
        assert len(listed(api, fact_type="pattern")) == (day > 3)
        tell(api, "Thanks!", occurred_at=f"2024-03-0{day}")
        asked.append(tell(api, question, occurred_at=f"2024-03-0{day}"))

    [pattern] = listed(api, fact_type="pattern")
    assert (pattern["object"], set(pattern["source_episode_ids"])) == ("sourdough", set(asked))


def test_more_facts_than_one_request_takes_are_all_written(api):
    episodes = [
        {"agent_id": AGENT, "content": " ".join(f"I like Band{group}x{number}." for number in range(85))}
        for group in range(6)
    ]
    send(api, "POST", "/episodes/batch", 201, json={"episodes": episodes})

    assert api.consolidate(AGENT)["failed"] == 0
    assert len(listed(api, fact_type="preference")) == 510


def test_a_name_that_a_pronoun_stood_for_goes_when_its_episode_is_erased(api):
    named = tell(api, "My sister Ysolde is a vet.")
    tell(api, "She lives in Ghent.")
    assert "Ysolde lives in Ghent." in [fact["fact"] for fact in listed(api)]

    send(api, "DELETE", f"/episodes/{named}", 200)
    api.consolidate(AGENT)
    assert listed(api, mode="history") == []
