"""Which episodes a retrieval finds, and in what order."""

import pytest

from remnant_core.retrieval.ranking import EPISODE_FEATURES, FACT_FEATURES
from tests.support.calls import (
    AGENT,
    answer,
    converse,
    hits,
    post,
    read,
    refusal,
    retrieve,
    settle,
    state,
    write,
    write_all,
)
from tests.support.service import eventually

CHORES = [
    "The boiler was serviced and the radiators are warm again.",
    "We repainted the hallway in pale green.",
    "The tax return is filed at last.",
    "I sharpened all the kitchen knives.",
    "The library books are overdue.",
]


def test_a_memory_is_found_by_meaning_with_no_word_in_common(api):
    puppy, *_ = write_all(api, ["Our puppy chewed through the sofa.", *CHORES])
    settle(api)
    found = retrieve(api, "What furniture did the dog destroy?", top_k=3)
    assert hits(found)[0] == puppy
    scores = [hit["score"] for hit in found["episodes"]]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 3
    assert (found["pending"], found["degraded"], type(found["latency_ms"])) == (0, [], int)
    assert found["episodes"][0]["retrieval_source"] == "qdrant"


def test_an_agent_with_no_memories_and_a_blank_query_get_empty_answers(api):
    write(api, CHORES[0])
    for found in (retrieve(api, "boiler", agent_id="nobody"), retrieve(api, "  ")):
        assert (found["episodes"], found["semantic_memories"], found["injection_prompt"]) == ([], [], "")


def test_an_answer_comes_by_the_graph_with_the_question_that_it_answers(api):
    for n in range(70):
        write(api, f"Ticket {n}: the holiday booking page is slow.", session_id=f"work-{n}", extract=False)
    _, reply = converse(
        api, [("Ida", "Where did you spend your summer holiday?"), ("Bo", "Faroes, obviously.")], session_id="chat"
    )
    settle(api)
    found = retrieve(api, "Where did Bo spend the summer holiday?", top_k=3)
    assert reply in hits(found)
    lines = found["injection_prompt"].splitlines()
    at = next(index for index, line in enumerate(lines) if "Faroes" in line)
    assert "Ida: Where did you spend your summer holiday?" in lines[at - 1]
    unnamed = retrieve(api, "Where was the summer holiday spent?", top_k=20)
    assert {hit["episode"]["episode_id"]: hit["retrieval_source"] for hit in unnamed["episodes"]}[reply] == "graph"


def test_the_speaker_whom_the_query_names_comes_first(api):
    said = {
        name: write(api, "I took up pottery.", speaker=name, session_id=name) for name in ("Katarina", "Will", "bo")
    }
    settle(api)
    for asked, speaker in (("Katarina", "Katarina"), ("Kat", "Katarina"), ("Will", "Will"), ("Bo", "bo")):
        assert hits(retrieve(api, f"What hobby did {asked} take up?"))[0] == said[speaker]


def test_the_assistants_words_come_first_when_the_query_asks_for_them(api):
    write(api, "I have been thinking about books lately.", session_id="one")
    advice = write(api, "I recommend the book Piranesi.", role="assistant", session_id="two")
    settle(api)
    assert hits(retrieve(api, "Which book did you recommend?"))[0] == advice


def test_dates_in_the_query_are_read_against_now_and_those_in_episodes_against_their_own_time(api):
    days = {"2023-02-08": "plums", "2023-05-10": "quinces", "2023-09-13": "figs", "2023-11-20": "dates"}
    ids = [
        write(api, f"I bought {fruit} at the market.", occurred_at=day, session_id=day) for day, fruit in days.items()
    ]
    late = write(api, "I bought pears at the market two months ago.", occurred_at="2023-09-01", session_id="late")
    settle(api)
    assert hits(retrieve(api, "What did I buy at the market in May 2023?"))[0] == ids[1]
    assert hits(retrieve(api, "What did I buy at the market last week?", now="2023-09-19"))[0] == ids[2]
    assert hits(retrieve(api, "What did I buy at the market last week?", now="2023-02-14"))[0] == ids[0]
    found = retrieve(api, "What did I buy at the market in July 2023?")
    assert hits(found)[0] == late
    assert "two months ago = July 2023" in found["injection_prompt"]


def test_a_range_in_the_query_puts_all_of_its_days_before_those_just_outside(api):
    days = ("2022-02-01", "2023-05-30", "2023-06-02", "2023-07-02", "2024-03-01")
    ids = {write(api, f"I repaired clock {n}.", occurred_at=day, session_id=day): day for n, day in enumerate(days)}
    settle(api)
    for words, inside in (
        ("before June 2023", days[:2]),
        ("after June 2023", days[3:]),
        ("between May and June 2023", days[1:3]),
    ):
        best = hits(retrieve(api, f"Which clocks did I repair {words}?"))[:2]
        assert {ids[key] for key in best} == set(inside), words


def test_a_filtered_out_speaker_helps_to_find_the_answer_and_is_never_shown(api):
    converse(api, [("Bo", text) for text in CHORES], session_id="chores", extract=False)
    _, reply = converse(api, [("Ida", "Which hotel did you book?"), ("Bo", "The Gannet.")], session_id="trip")
    settle(api)
    found = retrieve(api, "Which hotel was booked?", filters={"speaker": "Bo"}, explain=True)
    assert hits(found)[0] == reply
    assert found["episodes"][0]["explain"]["features"]["answers"] > 0
    assert "Gannet" in found["injection_prompt"]
    assert "Ida" not in str(found)


def test_time_and_filters_apply_while_candidates_are_chosen(api):
    write_all(api, [f"Kayak trip number {n} was wet." for n in range(150)], occurred_at="2024-06-01", extract=False)
    fields = {"role": "tool", "speaker": "Oona", "outcome": "failure", "session_id": "odd"}
    odd = write(api, "The paddle snapped.", occurred_at="2020-01-01", metadata={"a": {"b": 1}, "c": 2}, **fields)
    settle(api)
    assert odd not in hits(retrieve(api, "kayak trip"))
    for options in (
        {"until": "2021-01-01"},
        {"as_of": "2021-01-01"},
        {"filters": {"metadata": {"a": {"b": 1}}}},
        {"filters": {"role": ["tool", "system"]}},
        *({"filters": {name: value}} for name, value in fields.items()),
    ):
        assert hits(retrieve(api, "kayak trip", **options)) == [odd], options
    assert odd not in hits(retrieve(api, "paddle snapped", since="2021-01-01"))
    assert hits(retrieve(api, "paddle", filters={"speaker": "Oona", "outcome": "success"})) == []
    assert hits(retrieve(api, "paddle", known_at="2024-01-01")) == []


def test_a_long_text_does_not_crowd_out_other_episodes(api):
    chapters = "\n".join(
        f"Chapter {n} of the lighthouse log. " + "The lighthouse lamp turned. " * 14 for n in range(40)
    )
    books = write_all(api, [chapters, chapters.replace("lamp", "lens")], role="tool", extract=False)
    note = write(api, "I once slept near a beacon.")
    settle(api)
    assert set(hits(retrieve(api, "lighthouse lamp"))) == {*books, note}


def test_each_scope_is_seen_by_the_requests_that_share_its_ids(api):
    own = {"user_id": "ana", "session_id": "s", "project_id": "p", "task_id": "t", "document_id": "d"}
    scopes = ("user", "session", "profile", "agent", "project", "task", "document")
    scope_of = {write(api, f"A note on tea for the {scope}.", scope=scope, **own): scope for scope in scopes}
    settle(api)

    def seen(client=api, **ids):
        return {scope_of[key] for key in hits(retrieve(client, "tea", **ids))}

    assert seen(**own) == set(scopes)
    assert seen(user_id="ana") == {"user", "profile", "agent"}
    assert seen(user_id="ben", session_id="s") == {"agent"}
    assert seen(agent_id="other", user_id="ana", project_id="p") == {"profile", "project"}
    assert seen(**own, filters={"scope": ["task", "profile"]}) == {"task", "profile"}
    assert seen(all_users=True) == {"user", "profile", "agent"}
    assert "[user ana]" in retrieve(api, "tea", all_users=True)["injection_prompt"]
    bound = api.with_key("read", user_id="ben")
    assert seen(bound) == {"agent"}
    assert "all_users" in refusal(post(bound, "/retrieve", agent_id=AGENT, query="tea", all_users=True), 403)


def test_equal_episodes_come_newest_first(api):
    ids = [write(api, "The gate code is 4471.", occurred_at="2024-01-01", session_id=str(n)) for n in range(4)]
    settle(api)
    assert hits(retrieve(api, "gate code")) == ids[::-1]


class TestDecay:
    NOW = "2025-01-01"

    @pytest.fixture
    def told(self, api):
        old = write(api, "My favourite tea is lapsang.", occurred_at="2020-01-01", session_id="a", extract=False)
        new = write(api, "I am fond of sencha tea.", occurred_at="2024-12-30", session_id="b", extract=False)
        write_all(api, CHORES, occurred_at="2024-12-31", extract=False)
        settle(api)
        return old, new

    def test_a_policy_of_the_query_or_of_the_agent_reorders_and_reindexes_nothing(self, api, told):
        old, new = told
        assert hits(retrieve(api, "favourite tea", now=self.NOW))[:2] == [old, new]
        assert hits(retrieve(api, "favourite tea", now=self.NOW, decay={"half_life_days": 30}))[:2] == [new, old]
        answer(api.patch(f"/agents/{AGENT}", json={"decay": {"by_type": {"episode": 30}}}))
        assert answer(api.get("/status"))["pending"] == 0
        assert hits(retrieve(api, "favourite tea", now=self.NOW))[:2] == [new, old]
        assert hits(retrieve(api, "favourite tea", now=self.NOW, decay={}))[:2] == [old, new]

    def test_the_floor_keeps_an_old_and_unique_memory_first(self, api, told):
        found = retrieve(api, "lapsang", now=self.NOW, decay={"half_life_days": 1}, explain=True)
        assert hits(found)[0] == told[0]
        assert found["episodes"][0]["explain"]["decay"] == pytest.approx(0.1)

    def test_facts_decay_by_type_from_when_they_were_last_reinforced(self, api):
        habit = state(api, "Ana swims on Mondays.", valid_from="2020-01-01")["semantic_id"]
        rule = state(api, "Never book Ana on Mondays.", valid_from="2020-01-01", fact_type="instruction")["semantic_id"]

        def decays():
            found = retrieve(api, "Ana on Mondays", decay={"half_life_days": 30}, explain=True)["semantic_memories"]
            return {fact["semantic_id"]: round(fact["explain"]["decay"], 2) for fact in found}

        assert decays() == {habit: 0.1, rule: 1.0}
        assert api.post(f"/semantic/{habit}/reinforce").is_success
        assert decays() == {habit: 1.0, rule: 1.0}

    def test_use_counts_are_recorded_and_count_only_under_a_policy(self, api, told):
        def prior(**options):
            return retrieve(api, "lapsang", top_k=1, explain=True, **options)["episodes"][0]["explain"]["prior"]

        events, unused = answer(api.get("/events"))["total"], prior()
        eventually(lambda: read(api, told[0])["retrieval_count"] == 1)
        assert prior() == unused < prior(decay={"half_life_days": 30}) < unused * 1.1
        assert answer(api.get("/events"))["total"] == events


def test_explain_gives_each_hits_features_and_each_stages_time(api):
    write_all(api, CHORES)
    state(api, "The boiler burns pellets.")
    settle(api)
    assert "explain" not in retrieve(api, "boiler")
    found = retrieve(api, "Was the boiler serviced in May 2023?", explain=True)
    assert {"embed", "wait", "search", "graph", "load", "rank", "facts", "prompt"} <= found["explain"][
        "stages_ms"
    ].keys()
    assert found["explain"]["dates"] == ["May 2023"]
    assert found["semantic_memories"][0]["explain"]["features"].keys() == FACT_FEATURES
    for hit in found["episodes"]:
        why = hit["explain"]
        assert EPISODE_FEATURES == why["features"].keys() >= why["contributions"].keys()
        assert hit["score"] == pytest.approx(why["relevance"] * why["prior"] * why["decay"], rel=1e-3, abs=1e-6)


def test_rank_fusion_is_an_option(api):
    boiler, *_ = write_all(api, CHORES)
    settle(api)
    found = retrieve(api, "Is the boiler working?", strategy="rrf", explain=True)
    assert hits(found)[0] == boiler
    assert found["episodes"][0]["explain"]["contributions"].keys() == {"dense", "keyword", "late"}


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"top_k": 101}, "top_k"),
        ({"top_k": 0}, "top_k"),
        ({"token_budget": -1}, "token_budget"),
        ({"filters": {"colour": "red"}}, "colour"),
        ({"decay": {"half_life_days": 0}}, "half_life_days"),
        ({"decay": {"permanent": ["gossip"]}}, "preference"),
        ({"since": "2024-01-02", "until": "2024-01-01"}, "since"),
        ({"strategy": "cross_encoder"}, "REMNANT_RERANKER_MODEL"),
    ],
)
def test_a_bad_option_is_refused_by_name(api, options, named):
    assert named in refusal(post(api, "/retrieve", agent_id=AGENT, query="tea", **options))


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"])
@pytest.mark.parametrize("field", ["now", "as_of", "known_at", "since", "until"])
def test_the_ends_of_the_calendar_are_no_fault_of_the_service(api, field, time):
    write(api, "I had tea yesterday.", extract=False)
    options = {field: time, "decay": {"half_life_days": 1}}
    assert post(api, "/retrieve", agent_id=AGENT, query="tea last year or tomorrow", **options).status_code in (
        200,
        400,
    )
