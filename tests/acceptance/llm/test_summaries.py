"""Higher facts, which a model derives from other facts."""

from tests.acceptance.llm.steps import sentences, status, until_idle
from tests.support.facts import AGENT, listed, reread, send


def summarise_by_count(call):
    """Always finds something new to say, as an eager model would."""
    labels = [shown["id"] for shown in call.data["facts"]]
    count = ("three", "four", "five")[min(len(labels), 5) - 3]
    topics = [word for word in ("outdoor", "instruments", "languages") if word in call.text]
    sentence = f"The user enjoys {count} pastimes: {' and '.join(topics)}."
    return {"summaries": [{"from": labels, "fact": sentence}]}


def higher(api, **filters):
    return listed(api, fact_type="pattern", **filters)


def support(memory):
    return {relation["semantic_id"] for relation in memory["relations"] if relation["type"] == "derives"}


def like(api, topic, *things):
    memories = [{"agent_id": AGENT, "fact": f"{topic}: {thing}."} for thing in things]
    return send(api, "POST", "/semantic/batch", 201, json={"memories": memories})["memories"]


def test_a_higher_fact_is_derived_again_when_some_support_ends_and_goes_when_some_is_erased(api, llm):
    llm.summary = summarise_by_count
    first, *rest = (
        m["semantic_id"] for m in like(api, "Likes outdoor sport", "hiking", "climbing", "rowing", "skiing")
    )
    until_idle(api)
    [old] = higher(api)
    assert (support(old), old["authority"]) == ({first, *rest}, "derived")

    send(api, "POST", "/semantic/batch", 201, json={"retract": [first]})
    until_idle(api)
    [new] = higher(api)
    assert (support(new), reread(api, old)["active"]) == (set(rest), False)

    send(api, "DELETE", f"/semantic/{rest[0]}", 200)
    until_idle(api)
    assert (higher(api, mode="history"), len(llm.calls)) == ([], 2)


def test_higher_facts_stop_at_the_second_level_and_fall_with_their_support(api, llm):
    llm.summary = summarise_by_count
    [hiking, *_] = like(api, "Likes outdoor sport", "hiking", "climbing", "rowing")
    like(api, "Plays musical instruments", "oboe", "cello", "piano")
    until_idle(api)
    like(api, "Studies foreign languages", "Welsh", "Czech", "Tamil")
    until_idle(api)

    *summaries, overview = higher(api)
    assert support(overview) == {summary["semantic_id"] for summary in summaries}
    assert (len(summaries), len(llm.calls)) == (3, 4)

    send(api, "PATCH", f"/semantic/{hiking['semantic_id']}", 200, json={"status": "archived"})
    until_idle(api)
    assert ([memory for memory in sentences(api, fact_type="pattern") if "outdoor" in memory], len(higher(api))) == (
        [],
        2,
    )
    assert len(llm.calls) == 4


def test_a_higher_fact_may_bring_no_name_and_no_support_of_its_own(api, llm):
    llm.summary = lambda call: {
        "summaries": [
            {"from": ["f1", "f2"], "fact": "The user likes outdoor sport with Odile."},
            {"from": ["f1", "f9"], "fact": "The user likes the outdoors."},
        ]
    }
    like(api, "Likes outdoor sport", "hiking", "climbing", "rowing")
    until_idle(api)

    assert (higher(api), status(api)["llm"]["rejected"]) == ([], 2)
