"""What time cannot settle waits for a verdict."""

import pytest

from tests.support.facts import conflicts, intervals, listed, lives_in, objects, reread, resolve, send, state


@pytest.mark.parametrize("winner", ["Tartu", "Porto"])
def test_values_at_one_moment_open_a_conflict_that_either_can_win(api, winner):
    facts = {town: lives_in(api, town, "2024-01-01") for town in ("Tartu", "Porto")}
    (conflict,) = conflicts(api)
    assert objects(api) == ["Porto"]
    assert (conflict["reason"], {fact["object"] for fact in conflict["memories"]}) == ("same_time", set(facts))

    verdict = resolve(api, conflict, facts[winner])

    assert objects(api) == [winner]
    assert (conflicts(api), conflicts(api, status="resolved")) == ([], [verdict])
    assert resolve(api, conflict, facts.pop(winner)) == verdict
    resolve(api, conflict, *facts.values(), status=409)


def test_a_later_value_settles_a_tie(api):
    for town, since in (("Tartu", "2024-01-01"), ("Porto", "2024-01-01"), ("Oslo", "2025-01-01")):
        lives_in(api, town, since)

    assert (objects(api), conflicts(api)) == (["Oslo"], [])


@pytest.mark.parametrize("operator_wins", [True, False])
def test_an_operators_fact_resists_until_an_admin_decides(api, operator_wins):
    pinned = lives_in(api, "Tartu", "2020-01-01", authority="operator")
    challenger = lives_in(api, "Porto", "2024-01-01")
    (conflict,) = conflicts(api)
    assert (objects(api), challenger["status"], conflict["reason"]) == (["Tartu"], "review", "operator")
    explained = send(api, "GET", f"/semantic/{challenger['semantic_id']}/explain", 200)
    assert [entry["conflict_id"] for entry in explained["conflicts"]] == [conflict["conflict_id"]]
    with api.with_key("write") as writer:
        resolve(writer, conflict, challenger, 403)

    resolve(api, conflict, pinned if operator_wins else challenger)

    assert conflicts(api) == []
    if operator_wins:
        assert intervals(api) == [("Tartu", "2020-01-01", ""), ("Porto", "2024-01-01", "2024-01-01")]
    else:
        assert intervals(api) == [("Tartu", "2020-01-01", "2024-01-01"), ("Porto", "2024-01-01", "")]


@pytest.mark.parametrize("kept", [True, False])
def test_an_operators_fact_resists_a_retraction(api, kept):
    pinned = state(api, "Never deploy on Fridays.", authority="operator")
    send(api, "POST", "/semantic/batch", 201, json={"retract": [pinned["semantic_id"]]})
    (conflict,) = conflicts(api)
    assert listed(api) == [pinned]

    resolve(api, conflict, pinned if kept else None)

    assert (conflicts(api), reread(api, pinned)["active"]) == ([], kept)


def test_only_an_admin_writes_or_changes_an_operators_fact_and_nobody_a_derived_one(api):
    pinned = state(api, "Never deploy on Fridays.", authority="operator")
    state(api, "Guessed.", 403, authority="derived")
    with api.with_key("write") as writer:
        state(writer, "Always deploy.", 403, authority="operator")
        send(writer, "PATCH", f"/semantic/{pinned['semantic_id']}", 403, json={"active": False})
        send(writer, "DELETE", f"/semantic/{pinned['semantic_id']}", 403)


@pytest.mark.parametrize("first_wins", [True, False])
def test_a_stated_contradiction_keeps_both_until_one_is_chosen(api, first_wins):
    first = state(api, "The API is public.")
    second = state(api, "The API is private.", relations=[{"type": "contradicts", "semantic_id": first["semantic_id"]}])
    (conflict,) = conflicts(api)
    assert listed(api) == [first, second]

    winner, loser = (first, second) if first_wins else (second, first)
    resolve(api, conflict, winner)

    assert [fact["fact"] for fact in listed(api)] == [winner["fact"]]
    assert (reread(api, loser)["superseded_by"], conflicts(api)) == (winner["semantic_id"], [])


def test_a_contradiction_ends_with_either_side(api):
    first = state(api, "The API is public.")
    state(api, "The API is private.", relations=[{"type": "contradicts", "semantic_id": first["semantic_id"]}])
    send(api, "POST", "/semantic/batch", 201, json={"retract": [first["semantic_id"]]})

    assert conflicts(api) == []


def test_others_cannot_date_restore_or_annotate_an_operators_fact(api):
    pinned = lives_in(api, "Oslo", "2024-01-01", authority="operator")
    after = lives_in(api, "Oslo", "2023-01-01", 200, valid_until="2024-02-01", metadata={"mine": True})
    assert (after["active"], after["metadata"]) == (True, {})

    send(api, "PATCH", f"/semantic/{pinned['semantic_id']}", 200, json={"active": False})
    assert lives_in(api, "Oslo", None, 200)["status"] == "archived"


def test_a_rival_of_an_archived_operators_fact_can_still_win(api):
    pinned = lives_in(api, "Oslo", "2020-01-01", authority="operator")
    send(api, "PATCH", f"/semantic/{pinned['semantic_id']}", 200, json={"active": False})
    rival = lives_in(api, "Rome", "2024-01-01")

    resolve(api, *conflicts(api), rival)

    assert objects(api) == ["Rome"]


def test_a_private_fact_cannot_put_a_shared_one_in_dispute(api):
    shared = state(api, "The API is public.", scope="agent")

    state(api, "The API is private.", 400, relations=[{"type": "contradicts", "semantic_id": shared["semantic_id"]}])


def test_a_value_stated_after_an_operators_fact_has_lapsed_ends_its_conflict(api):
    lives_in(api, "Oslo", "2020-01-01", authority="operator", valid_until="2023-01-01")
    rival = lives_in(api, "Rome", "2022-01-01")
    lives_in(api, "Bern", "2024-01-01")

    assert (objects(api), conflicts(api), reread(api, rival)["status"]) == (["Bern"], [], "superseded")
