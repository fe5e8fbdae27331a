"""Notes and task evidence: an episode's labels, the filters on them, and what follows from the memories a task used."""

from uuid import uuid4

import pytest

from tests.support.calls import (
    AGENT,
    answer,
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
)
from tests.support.graph import View

NOTE = {"kind": "Note", "title": "Übergabe", "tags": ["Ops", "Straße"], "source": "wiki/Deploy.md"}
TASK = {"kind": "task", "tags": ["ops", "db"], "files_changed": ["a.py", "b.py"], "commands_run": ["ls -l", "ls -l"]}
LONG_AGO = "2020-01-01T00:00:00Z"


def used(api):
    settle(api)
    return View(api, AGENT).edges("used")


def reinforced_at(api, fact_id):
    return answer(api.get(f"/semantic/{fact_id}"))["reinforced_at"]


def old_fact(api, text="Deploys need the VPN.", **fields):
    return state(api, text, valid_from=LONG_AGO, **fields)["semantic_id"]


def test_the_fields_come_back_as_given_but_for_blanks_and_repeats(api):
    plain = read(api, write(api, "Hello."))
    assert [plain[field] for field in (*NOTE, "files_changed", "memories_used")] == [None, None, [], None, [], []]
    assert read(api, write(api, "Deploy on Fridays.", **NOTE)).items() >= NOTE.items()
    assert read(api, write(api, "Deployed.", **TASK)).items() >= TASK.items()
    untidy = read(api, write(api, "Hello.", kind=" ", title=" Plan\x00 ", tags=["a", " a", ""]))
    assert (untidy["kind"], untidy["title"], untidy["tags"]) == (None, "Plan", ["a"])


def test_every_field_filters_listings_and_retrieval(api):
    write(api, "The deploy was discussed.")
    note = write(api, "Deploy on Fridays.", **NOTE)
    task = write(api, "The deploy is done.", memories_used=[note], **TASK)
    settle(api)
    for filters, expected in [
        ({"kind": "NOTE"}, {note}),
        ({"title": "übergabe"}, {note}),
        ({"tags": "OPS"}, {note, task}),
        ({"tags": "strasse"}, {note}),
        ({"tags": "ops", "kind": "task"}, {task}),
        ({"tags": "op"}, set()),
        ({"tags": "task"}, set()),
        ({"source": "wiki/Deploy.md"}, {note}),
        ({"source": "wiki/deploy.md"}, set()),
        ({"files_changed": "b.py"}, {task}),
        ({"commands_run": "ls -l"}, {task}),
        ({"commands_run": "ls -L"}, set()),
        ({"memories_used": note}, {task}),
    ]:
        page = listing(api, **filters)
        assert ({each["episode_id"] for each in page["episodes"]}, page["total"]) == (expected, len(expected)), filters
        assert set(hits(retrieve(api, "deploy", filters=filters))) == expected, filters
    assert set(hits(retrieve(api, "deploy", filters={"tags": ["db", "Straße"]}))) == {note, task}


def test_a_listing_is_bounded_in_time(api):
    days = [write(api, "Hello.", occurred_at=f"2024-03-0{day}") for day in (1, 2, 3, 4)]
    page = listing(api, since="2024-03-02", until="2024-03-03", order="oldest")
    assert [episode["episode_id"] for episode in page["episodes"]] == days[1:3]
    assert "since" in refusal(api.get("/episodes", params={"since": "2024-03-03", "until": "2024-03-02"}))


def test_a_note_is_found_by_its_title_and_shown_under_it(api):
    write(api, "Hold the lever down for ten seconds, then let go.")
    note = write(api, "Hold the lever down for ten seconds.", title="Descaling the Zorbatron")
    write(api, "Hold the lever down.")
    for wait_ms in (0, 30_000):
        found = retrieve(api, "Zorbatron", wait_ms=wait_ms)
        assert hits(found)[0] == note
        assert "[Descaling the Zorbatron]" in found["injection_prompt"]


@pytest.mark.parametrize(
    ("fields", "named"),
    [({"tags": "ops"}, "tags"), ({"tags": ["t"] * 51}, "limit is 50"), ({"memories_used": ["x"]}, "memories_used")],
)
def test_a_malformed_field_is_named(api, fields, named):
    assert named in refusal(try_write(api, "Done.", **fields))


def test_only_a_success_reinforces_the_facts_that_it_used_and_only_once(api):
    fact = old_fact(api, scope="project")
    failure = write(api, "It failed.", outcome="failure", memories_used=[fact])
    assert reinforced_at(api, fact) == LONG_AGO

    body = {"outcome": "success", "memories_used": [fact, failure], "idempotency_key": "task"}
    first = answer(try_write(api, "It worked.", **body), 201)
    events = [event["type"] for event in listing(api, "/events")["events"]]
    assert answer(try_write(api, "It worked.", **body)) == first
    assert [event["type"] for event in listing(api, "/events")["events"]].count("fact_marked") == 1
    assert events.count("fact_marked") == 1
    assert reinforced_at(api, fact) == first["created_at"]
    assert used(api) == {(failure, fact), (first["episode_id"], fact), (first["episode_id"], failure)}


def test_a_backfilled_task_reinforces_as_of_its_own_time(api):
    fact = old_fact(api)
    write(api, "It worked.", outcome="success", memories_used=[fact], occurred_at="2021-05-05T00:00:00Z")
    assert reinforced_at(api, fact) == "2021-05-05T00:00:00Z"


def test_a_success_restarts_the_decay_of_an_episode_that_it_used(api):
    def decay():
        found = retrieve(api, "VPN", decay={"half_life_days": 30}, explain=True, filters={"kind": "note"})
        return found["episodes"][0]["explain"]["decay"]

    note = write(api, "Deploys need the VPN.", kind="note", occurred_at=LONG_AGO)
    write(api, "It failed.", outcome="failure", memories_used=[note])
    assert decay() == pytest.approx(0.1, abs=0.01)
    task = write(api, "It worked.", outcome="success", memories_used=[note])
    assert decay() == pytest.approx(1, abs=0.01)
    answer(api.delete(f"/episodes/{task}"))
    assert decay() == pytest.approx(0.1, abs=0.01)


def test_a_task_cannot_use_what_its_key_does_not_see_nor_change_what_others_read(api, service):
    ana = api.with_key(user_id="ana")
    with service.client() as stranger:
        hidden = [write(stranger, "Theirs."), write(api, "Bo's.", user_id="bo"), old_fact(api, user_id="bo"), uuid4()]
    for memory in map(str, hidden):
        assert memory in refusal(try_write(ana, "It worked.", outcome="success", memories_used=[memory]), 404)
    assert listing(api, user_id="ana")["total"] == 0

    shared = old_fact(api, scope="agent")
    task = write(ana, "It worked.", outcome="success", memories_used=[shared])
    assert reinforced_at(api, shared) == LONG_AGO
    assert used(api) == {(task, shared)}


def test_erasing_a_memory_unlinks_it_and_costs_no_task_its_record(api):
    fact, note = old_fact(api, scope="profile"), write(api, "Use the VPN.", scope="project")
    before = write(api, "It worked.", outcome="success", memories_used=[fact, note])
    assert used(api) == {(before, fact), (before, note)}
    answer(api.delete(f"/semantic/{fact}"))
    answer(api.delete(f"/episodes/{note}"))
    write(api, "It worked again.", outcome="success", memories_used=[fact, note])
    assert used(api) == set()
    assert api.service.sql("SELECT FROM edges WHERE target_id = ANY($1)", [fact, note]) == []
    assert listing(api)["total"] == 2


def test_a_rebuild_changes_nothing_and_an_erasure_takes_it_all(api):
    word = uuid4().hex
    fact, note = old_fact(api, scope="project"), write(api, "Use the VPN.", **NOTE)
    evidence = {"title": word, "tags": [word], "source": word, "files_changed": [word], "commands_run": [word]}
    episodes = [
        {"agent_id": AGENT, "content": "It worked.", "outcome": "success", "memories_used": [fact, note], **evidence}
    ]
    task = answer(post(api, "/episodes/batch", episodes=episodes), 201)["episodes"][0]["episode_id"]

    def everything():
        return used(api), reinforced_at(api, fact), listing(api, tags=word), read(api, note)

    api.consolidate(AGENT)
    before = everything()
    assert before[1] != LONG_AGO
    api.service.cli("rebuild", "--tenant", api.tenant)
    assert everything() == before

    answer(api.delete(f"/episodes/{task}"))
    assert (used(api), reinforced_at(api, fact)) == (set(), LONG_AGO)
    for table in ("payloads", "episodes", "events"):
        assert api.service.sql(f"SELECT FROM {table} t WHERE strpos(t::text, $1) > 0", word) == []
