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
