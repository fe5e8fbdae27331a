"""`RemnantStore` inside a real graph, and held to the answers of LangGraph's own store."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

import remnant
from remnant.langgraph import RemnantStore
from tests.support.calls import AGENT, listing
from tests.support.chat import echoing_llm
from tests.support.faulty_http import DROP, closed_port, faulty_server
from tests.support.llm import MODEL

ITEMS = [
    (("notes", "ana"), "pet", {"text": "My tortoise is called Biscotti.", "stars": 5, "about": {"kind": "pet"}}),
    (("notes", "ana"), "Pet", {"text": "I take the ferry to work.", "stars": 2, "days": ["mon", "tue"]}),
    (("notes", "Ana"), "pet", {"text": "My ferret is called Pilchard.", "stars": 4}),
    (("notes", "ana", "old"), "a/b", {"stars": 1}),
    (("notes", "anabel"), "pet", {"text": "I keep bees.", "stars": 3}),
    (("settings",), "", {"stars": 0, "theme": None}),
]


@pytest.fixture
def client(api):
    with remnant.Remnant(api.url, api.key) as client:
        yield client


def filled(store):
    for item in ITEMS:
        store.put(*item)
    return store


def summary(items):
    return {(item.namespace, item.key): item.value for item in items}


@pytest.mark.parametrize("user_label", [None, 1])
def test_it_answers_as_langgraphs_own_store_does(client, user_label):
    ours, theirs = filled(RemnantStore(client=client, agent_id=AGENT, user_label=user_label)), filled(InMemoryStore())
    for prefix, condition in [
        ((), None),
        (("notes",), {"stars": {"$gte": 3, "$ne": 4}}),
        (("notes", "ana"), None),
        (("notes", "ana"), {"about": {"kind": "pet"}}),
        ((), {"days": ["mon", "tue"]}),
        ((), {"stars": 4}),
    ]:
        expected = summary(theirs.search(prefix, filter=condition))
        assert expected
        assert summary(ours.search(prefix, filter=condition)) == expected
        assert summary(ours.search(prefix, filter=condition, query="pets")) == expected
    for options in [{}, {"prefix": ("notes", "ana")}, {"prefix": ("*", "ana")}, {"suffix": ("old",)}, {"max_depth": 1}]:
        assert ours.list_namespaces(**options) == theirs.list_namespaces(**options)
    assert [ours.get(namespace, key).value for namespace, key, _ in ITEMS] == [value for *_, value in ITEMS]
    assert ours.get(("notes",), "pet") is None
    assert ours.search((), limit=2, offset=1) == ours.search(())[1:3]


def test_a_query_ranks_by_the_indexed_fields(client):
    store = filled(RemnantStore(client=client, agent_id=AGENT))
    store.put(("notes", "ana"), "secret", {"text": "What is my reptile's name?"}, index=False)
    store.put(("notes", "ana"), "part", {"text": "Tax is due.", "aside": "What is my reptile's name?"}, index=["text"])
    hits = store.search(("notes", "ana"), query="What is my reptile's name?")
    assert hits[0].key == "pet"
    assert hits[0].score > hits[1].score
    assert "secret" not in [hit.key for hit in hits]


def test_a_new_value_erases_the_old_and_one_of_racing_writers_wins(api, client):
    store = RemnantStore(client=client, agent_id=AGENT, user_label=0)
    store.put(("ana",), "town", {"name": "Tartu"})
    first = store.get(("ana",), "town")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.put(("ana",), "town", {"n": n}), range(4)))
    (episode,) = listing(api, user_id="ana")["episodes"]
    item = store.get(("ana",), "town")
    assert item.value == episode["metadata"]["value"] != first.value
    assert first.created_at == item.created_at < item.updated_at
    store.delete(("ana",), "town")
    assert listing(api)["total"] == 0


def test_erasing_a_user_takes_the_items_that_name_them(client):
    store = filled(RemnantStore(client=client, agent_id=AGENT, user_label=1))
    client.erasures.erase_user("ana")
    assert store.list_namespaces() == [("notes", "Ana"), ("notes", "anabel"), ("settings",)]


def remembering_graph(llm, store):
    async def reply(state, *, store):
        said = state["messages"][-1]
        known = await store.asearch(("notes",), query=said.text)
        await store.aput(("notes",), said.id, {"text": said.text})
        model = ChatOpenAI(model=MODEL, base_url=llm.url, api_key="unused")
        return {"messages": model.invoke([("system", f"Known: {[item.value['text'] for item in known]}"), said])}

    graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(store=store)
    return lambda text: asyncio.run(graph.ainvoke({"messages": [text]}))["messages"][-1].text


def test_a_graph_recalls_through_it_and_outlives_an_outage_unless_told_otherwise(client):
    with echoing_llm() as llm, closed_port() as url, remnant.Remnant(url, "rem_sk_x", max_retries=0) as down:
        remembering_graph(llm, RemnantStore(client=client, agent_id=AGENT))("My tortoise is called Biscotti.")
        assert "Biscotti" in remembering_graph(llm, RemnantStore(client=client, agent_id=AGENT))("My tortoise?")
        assert remembering_graph(llm, RemnantStore(client=down, agent_id=AGENT))("Hello.") == "Known: []"
        with pytest.raises(remnant.UnavailableError):
            remembering_graph(llm, RemnantStore(client=down, agent_id=AGENT, raise_on_outage=True))("Hello.")


def test_a_value_that_an_outage_hid_is_not_overwritten(api, client):
    RemnantStore(client=client, agent_id=AGENT).put(("ana",), "likes", {"all": ["tea"]})
    with faulty_server(DROP, upstream=api.url) as relay, remnant.Remnant(relay.url, api.key, max_retries=0) as flaky:
        store = RemnantStore(client=flaky, agent_id=AGENT)
        for _ in range(2):
            old = store.get(("ana",), "likes")
            store.put(("ana",), "likes", {"all": [*(old.value["all"] if old else []), "figs"]})
        assert store.get(("ana",), "likes").value == {"all": ["tea", "figs"]}
