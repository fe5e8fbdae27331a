"""The graph over HTTP, on the edge table and on Neo4j."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import quote
from uuid import uuid4

import pytest

from tests.support.graph import View, say, state
from tests.support.neo4j import shared_neo4j
from tests.support.neo4j_relay import relay_to
from tests.support.service import eventually


def move_house(api):
    homes = [
        say(api, "I live in Lisbon.", occurred_at="2024-01-10", extract=True),
        say(api, "I moved to Ghent.", occurred_at="2024-08-10", extract=True),
    ]
    api.consolidate("a")
    return homes


def check_the_move(api, homes):
    (ghent,) = api.get("/semantic", params={"agent_id": "a"}).json()["memories"]
    (lisbon,) = api.get("/semantic", params={"agent_id": "a", "active": False}).json()["memories"]
    assert (ghent["object"], lisbon["object"], lisbon["superseded_by"]) == ("Ghent", "Lisbon", ghent["semantic_id"])
    assert [api.get(f"/episodes/{home}").json()["consolidated"] for home in homes] == [True, True]
    answer = api.post("/retrieve", json={"agent_id": "a", "query": "Where do I live?"}).json()
    assert ghent["fact"] in answer["injection_prompt"]
    assert [fact["object"] for fact in answer["semantic_memories"]] == ["Ghent"]

    view, facts = View(api), [lisbon["semantic_id"], ghent["semantic_id"]]
    assert view.edges("followed_by") == {tuple(homes)}
    assert view.edges("compressed_into") == set(zip(homes, facts, strict=True))
    assert view.edges("updates") == {(facts[1], facts[0])}
    assert view.mentioning("Ghent") == {homes[1], facts[1]}
    assert [view.nodes[fact]["status"] for fact in facts] == ["superseded", "active"]
    assert facts[0] not in View(api, active=True).nodes


@pytest.fixture(scope="module")
def moved(start_module_service):
    """A service that began on the edge table, and was started again on Neo4j."""
    with relay_to(shared_neo4j()) as relay:
        service = start_module_service()
        api = service.client()
        homes = move_house(api)
        before = View(api).body
        service.restart(relay.neo4j.env)
        api.settle()
        yield SimpleNamespace(service=service, relay=relay, api=api, homes=homes, before=before)


@pytest.fixture(params=["postgres", "neo4j"])
def either(request):
    """A new tenant on each driver, with `.stored(ids)`: those that the graph store itself still holds."""
    if request.param == "neo4j":
        api = request.getfixturevalue("moved").service.client()
        api.stored = shared_neo4j().nodes_among
    else:
        api = request.getfixturevalue("api")
        query = "SELECT id::text FROM edges, unnest(ARRAY[source_id, target_id]) AS id WHERE id = ANY($1::uuid[])"
        api.stored = lambda ids: {row[0] for row in api.service.sql(query, list(ids))}
    return api


def settled_view(api, **query):
    api.settle()
    return View(api, **query)


def test_a_changed_fact_is_linked_to_its_evidence_and_to_the_fact_that_it_replaced(either):
    check_the_move(either, move_house(either))


def test_a_session_is_chained_by_when_things_happened_and_a_late_arrival_is_spliced_in(either):
    first, last = say(either, "one", 1, session_id="s"), say(either, "four", 9, session_id="s")
    say(either, "another session", 2, session_id="t")
    say(either, "another user", 3, session_id="s", user_id="bo")
    assert settled_view(either).edges("followed_by") == {(first, last)}
    late = [say(either, "two", 5, session_id="s", priority="bulk"), say(either, "same time", 5, session_id="s")]
    assert settled_view(either).edges("followed_by") == set(pairwise([first, *late, last]))


def test_erasing_an_episode_joins_its_neighbours_and_takes_what_rested_on_it(either):
    before, erased, after = say(either, "one", 1), say(either, "I saw Ysolde Marrack.", 2), say(either, "three", 3)
    fact = state(either, "The therapist is Ysolde Marrack.", scope="project", source_episode_ids=[erased])
    gone = {erased, fact, *(key for key, node in settled_view(either).nodes.items() if node["type"] == "entity")}
    assert len(either.stored(gone)) == 4
    assert either.delete(f"/episodes/{erased}").is_success
    assert "Ysolde" not in json.dumps(View(either).body)
    assert settled_view(either).edges("followed_by") == {(before, after)}
    assert either.stored(gone) == set()


def test_erasing_a_user_leaves_no_node_of_theirs_and_no_edge_to_one(either):
    episode = say(either, "I met Odile in Ghent.", user_id="ana")
    theirs = state(either, "Odile keeps bees.", user_id="ana", source_episode_ids=[episode])
    gone = set(settled_view(either).nodes)
    kept = state(either, "Honey is from Tartu.", scope="agent", relations=[{"type": "supports", "semantic_id": theirs}])
    assert settled_view(either).edges("supports") == {(kept, theirs)}
    assert either.post("/erase", json={"user_id": "ana"}).status_code == 202
    assert settled_view(either).mentioning("Tartu") == {kept}
    assert either.stored(gone) == set()


def test_a_callers_own_consolidation_mark_is_an_edge(either):
    episode, fact = say(either, "green tea again"), state(either, "They drink tea.")
    assert either.patch(f"/episodes/{episode}/consolidated", json={"semantic_ids": [fact]}).is_success
    assert settled_view(either).edges("compressed_into") == {(episode, fact)}
    assert either.delete(f"/semantic/{fact}").is_success
    either.settle()
    assert either.stored([fact]) == set()


def test_two_tenants_that_write_the_same_names_at_once_share_nothing(either):
    tenants = [either, either.service.client()]
    with ThreadPoolExecutor(10) as pool:
        written = list(pool.map(lambda n: say(tenants[n % 2], f"I saw Dr Achebe ({n}).", user_id="sam"), range(50)))
    views = [settled_view(api) for api in tenants]
    assert [view.mentioning("Dr Achebe") for view in views] == [set(written[::2]), set(written[1::2])]
    assert [len(view.edges("followed_by")) for view in views] == [24, 24]
    assert not views[0].nodes.keys() & views[1].nodes.keys()
    for foreign in (written[1], views[1].entities["Dr Achebe"]["id"]):
        assert either.get("/graph/a", params={"node": foreign}).status_code == 404


def test_similar_names_stay_separate_entities(either):
    say(either, "Locker 41 holds my skis. Locker 42 holds my tent. Romana is visiting Romania.")
    entities = settled_view(either).entities
    assert {label: entity["aliases"] for label, entity in entities.items()} == {
        name: [] for name in ("Locker 41", "Locker 42", "Romana", "Romania")
    }


def test_relation_names_and_facts_in_any_language_are_kept_intact(either):
    facts = {
        "Niccolò è comproprietario dell'Osteria Blu.": ("Niccolò", "co-owns", "Osteria Blu"),
        "青岛以啤酒闻名。": ("青岛", "以...闻名", "啤酒"),
        "O'Neill wrote `a` and $b {c}.": ("O'Neill", "wrote']->(x) //", "Notes"),
    }
    ids = [state(either, fact, subject=s, predicate=p, object=o) for fact, (s, p, o) in facts.items()]
    view = settled_view(either)
    for key, (fact, (subject, predicate, _)) in zip(ids, facts.items(), strict=True):
        assert view.nodes[key]["label"] == fact
        assert view.mentioning(subject) == {key}
        assert either.get(f"/semantic/{key}").json()["predicate"] == predicate


def test_a_walk_goes_so_many_hops_and_through_every_name_of_an_entity(either):
    line = [say(either, text, day) for day, text in enumerate(["one", "two", "I met Teo Varga.", "four", "five"], 1)]
    elsewhere = say(either, "I rang Teo.", session_id="other")
    teo = settled_view(either).entities["Teo Varga"]["id"]
    assert View(either, node=line[0], hops=0).nodes.keys() == {line[0]}
    assert View(either, node=line[2]).nodes.keys() == {*line[1:4], teo}
    assert View(either, node=line[2], hops=2).nodes.keys() == {*line, teo, elsewhere}
    assert View(either, node=teo).mentioning("Teo Varga") == {line[2], elsewhere}
    assert View(either, node=line[2], hops=5, edge_types="followed_by").nodes.keys() == set(line)
    cut = View(either, node=line[2], hops=5, limit=4)
    assert (cut.nodes.keys(), cut.body["truncated"]) == ({*line[1:4], teo}, True)


def test_a_short_name_is_an_alias_while_just_one_longer_name_fits(api):
    short, silva = say(api, "I rang Ana."), say(api, "I met Ana Silva.")
    view = settled_view(api)
    assert (view.entities["Ana Silva"]["aliases"], view.mentioning("Ana Silva")) == (["Ana"], {short, silva})
    costa = say(api, "I met Ana Costa.")
    assert settled_view(api).entities.keys() == {"Ana", "Ana Silva", "Ana Costa"}
    api.delete(f"/episodes/{silva}")
    assert View(api).mentioning("Ana Costa") == {short, costa}
    api.delete(f"/episodes/{costa}")
    assert View(api).entities.keys() == {"Ana"}


def test_a_bound_key_sees_its_own_and_the_shared_nodes_and_learns_no_other_users_names(api):
    mine, theirs = say(api, "I rang Teo.", user_id="ana"), say(api, "I met Teo Varga.", user_id="bo")
    shared = state(api, "It opens at nine.", scope="agent", user_id="bo", source_episode_ids=[theirs])
    hidden = settled_view(api).entities["Teo Varga"]["id"]
    ana = api.with_key("read", user_id="ana")
    view = View(ana)
    assert view.nodes.keys() == {mine, shared, view.entities["Teo"]["id"]}
    assert "Varga" not in json.dumps(view.body)
    assert View(ana, node=shared, hops=3).nodes.keys() == {shared}
    assert [ana.get("/graph/a", params={"node": node}).status_code for node in (theirs, hidden)] == [404, 404]
    assert ana.get("/graph/a", params={"user_id": "bo"}).status_code == 403


def test_filters_and_the_limit_choose_the_newest_nodes(api):
    old, new = say(api, "I was in Tartu.", 1, session_id="s"), say(api, "word " * 500, 3, session_id="s")
    other, fact = say(api, "I was in Porto.", 2, user_id="bo"), state(api, "It rains.")
    say(api, "I was in Oslo.", agent_id="b")
    everything = settled_view(api)
    assert (len(everything.nodes), everything.body["truncated"]) == (6, False)
    assert len(everything.nodes[new]["label"]) <= 160
    assert View(api, session_id="s", node_types="episode").nodes.keys() == {old, new}
    assert View(api, user_id="bo").nodes.keys() == {other, everything.entities["Porto"]["id"]}
    assert [node["label"] for node in View(api, node_types="entity").body["nodes"]] == ["Porto", "Tartu"]
    cut = View(api, limit=2)
    assert (cut.nodes.keys(), cut.body["truncated"]) == ({fact, new}, True)


def test_only_an_agent_of_the_callers_own_is_found(api):
    episode = say(api, "hello", agent_id="team/bot 1")
    assert View(api, quote("team/bot 1", safe="")).nodes.keys() == {episode}
    assert api.get("/graph/nobody").status_code == 404
    assert api.service.client().get("/graph/team%2Fbot%201").status_code == 404
    assert api.get("/graph/team%2Fbot%201", params={"node": str(uuid4())}).status_code == 404


@pytest.mark.parametrize("query", [{"limit": 0}, {"hops": 2}, {"hops": 99}, {"node": "x"}, {"edge_types": "likes"}])
def test_a_wrong_parameter_is_named(api, query):
    say(api, "hello")
    response = api.get("/graph/a", params=query)
    assert response.status_code == 400
    assert next(iter(query)) in response.json()["error"]


def test_a_data_folder_that_moves_to_neo4j_gets_the_same_graph_there(moved):
    assert View(moved.api).body == moved.before
    ids = {node["id"] for node in moved.before["nodes"]}
    assert shared_neo4j().nodes_among(ids) == ids
    assert moved.service.sql("SELECT * FROM edges") == []
    check_the_move(moved.api, moved.homes)


def test_with_neo4j_down_writes_and_retrieval_go_on_and_the_graph_catches_up(moved):
    api = moved.service.client()
    first = say(api, "My boat is named Pilchard.", 1)
    api.settle()
    with moved.relay.outage():
        second = say(api, "It is moored in the harbour.", 2)
        answer = api.post("/retrieve", json={"agent_id": "a", "query": "What is my boat named?"}).json()
        assert answer["episodes"][0]["episode"]["episode_id"] == first
        assert answer["degraded"] == ["graph"]
        assert api.get("/graph/a").status_code == 503
        assert api.get(f"{api.url}/health").json()["graph"] == "down"
        eventually(lambda: "Neo4j" in (api.get(f"/episodes/{second}").json()["processing"]["link"]["error"] or ""))
    assert api.settle()["failed"] == 0
    assert View(api).edges("followed_by") == {(first, second)}
