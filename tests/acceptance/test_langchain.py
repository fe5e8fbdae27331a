"""The LangChain integrations inside real chains and agents, whose model is a scripted server."""

import asyncio
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain_classic.chains import LLMChain
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import ValidationError

import remnant
from remnant.langchain import RemnantMemory, RemnantMiddleware, RemnantRetriever
from tests.support.calls import AGENT, answer, contents, listing, state, write
from tests.support.chat import echoing_llm
from tests.support.faulty_http import HANG, closed_port, faulty_server
from tests.support.llm import MODEL

# LangChain has deprecated the chains that take a memory, and says so whenever one is made.
pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")

PROMPT = ChatPromptTemplate([("system", "Be brief.\n{relevant_memories}"), ("human", "{question}")])


@pytest.fixture
def llm():
    with echoing_llm() as llm:
        yield llm


@pytest.fixture
def model(llm):
    return ChatOpenAI(model=MODEL, base_url=llm.url, api_key="unused", max_retries=0)


@pytest.fixture
def client(api):
    with remnant.Remnant(api.url, api.key) as client:
        yield client


def chain(model, client, **options):
    memory = RemnantMemory(client=client, **{"agent_id": AGENT, "user_id": "ana", **options})
    return LLMChain(llm=model, prompt=PROMPT, memory=memory)


@pytest.mark.parametrize("awaited", [False, True], ids=["invoke", "ainvoke"])
def test_a_chain_recalls_in_a_new_session_what_it_was_told_in_an_earlier_one(api, client, model, awaited):
    def ask(question, **ids):
        made = chain(model, client, **ids)
        return (asyncio.run(made.ainvoke(question)) if awaited else made.invoke(question))["text"]

    assert ask("My tortoise is called Biscotti.", session_id="monday").strip() == "Be brief."
    assert "Biscotti" in ask("What is my tortoise called?", session_id="friday")
    assert "Biscotti" not in ask("What is my tortoise called?", user_id="bo")
    # The model repeated the whole injected prompt, and none of it was stored.
    assert contents(api, session_id="friday") == ["user: What is my tortoise called?\nassistant: Be brief."]
    assert listing(api, user_id="ana")["total"] == 2


def test_an_outage_of_memory_is_logged_and_the_chain_goes_on(model, caplog):
    with closed_port() as url, remnant.Remnant(url, "rem_sk_x", max_retries=0) as client:
        assert chain(model, client).invoke("Hello.")["text"].strip() == "Be brief."
        with pytest.raises(remnant.UnavailableError):
            chain(model, client, raise_on_outage=True).invoke("Hello.")
    assert "without memories" in caplog.text
    assert "may not have been stored" in caplog.text


def test_a_service_that_hangs_is_an_outage_too(model):
    with faulty_server(HANG, HANG) as server, remnant.Remnant(server.url, "k", timeout=0.1, max_retries=0) as client:
        assert chain(model, client).invoke("Hello.")["text"].strip() == "Be brief."


def test_a_wrong_key_is_no_outage(api, model):
    with remnant.Remnant(api.url, "rem_sk_wrong") as client, pytest.raises(remnant.AuthenticationError):
        chain(model, client).invoke("Hello.")


def test_a_misspelt_option_is_refused(client):
    with pytest.raises(ValidationError, match="userid"):
        RemnantMemory(client=client, agent_id=AGENT, userid="ana")
    with pytest.raises(ValidationError, match="userid"):
        RemnantRetriever(client=client, agent_id=AGENT, userid="ana")
    with pytest.raises(TypeError, match="userid"):
        RemnantMiddleware(client=client, agent_id=AGENT, userid="ana")


def test_with_several_inputs_it_asks_which_one_is_the_users(api, client):
    inputs = {"question": "Hello.", "tone": "dry"}
    with pytest.raises(ValueError, match=r"input_key.*question, tone"):
        RemnantMemory(client=client, agent_id=AGENT).load_memory_variables(inputs)
    RemnantMemory(client=client, agent_id=AGENT, input_key="question").save_context(
        inputs, {"output": "Hi.", "steps": []}
    )
    assert contents(api) == ["user: Hello.\nassistant: Hi."]


def test_of_a_history_only_the_new_message_is_stored_and_clearing_erases_nothing(api, client):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    history = [HumanMessage("Old."), AIMessage("Older."), HumanMessage([{"type": "text", "text": "New."}, picture])]
    memory = RemnantMemory(client=client, agent_id=AGENT)
    memory.save_context({"input": history}, {"output": AIMessage("Noted.")})
    memory.save_context({"input": " "}, {"output": None})
    memory.clear()
    assert contents(api) == ["user: New.\nassistant: Noted."]


def weather(town: str) -> str:
    """Tell the weather."""
    return "Sleet, says the tool."


def agent(model, client, checkpointer=None, context_schema=None, system_prompt="Be brief.", **options):
    middleware = [RemnantMiddleware(client=client, agent_id=AGENT, **options)]
    more = {"checkpointer": checkpointer, "context_schema": context_schema, "system_prompt": system_prompt}
    return create_agent(model, [weather], middleware=middleware, **more)


@pytest.mark.parametrize("awaited", [False, True], ids=["invoke", "ainvoke"])
def test_an_agent_recalls_across_threads_and_stores_each_turn_once(api, client, model, awaited):
    made = agent(model, client, InMemorySaver())

    def ask(text, thread_id, user_id="ana"):
        arguments = ({"messages": [text]}, {"configurable": {"thread_id": thread_id, "user_id": user_id}})
        return (asyncio.run(made.ainvoke(*arguments)) if awaited else made.invoke(*arguments))["messages"]

    ask("My tortoise is called Biscotti.", "monday")
    assert "Biscotti" not in ask("What is my tortoise called?", "other", "bo")[-1].text
    assert "Biscotti" in ask("What is my tortoise called?", "friday")[-1].text
    history = ask("And the weather?", "friday")
    assert [message.type for message in history] == ["human", "ai", "human", "ai", "tool", "ai"]
    assert contents(api, user_id="ana", session_id="friday") == [
        "user: And the weather?\nassistant: Be brief.",
        "user: What is my tortoise called?\nassistant: Be brief.",
    ]


def test_a_replayed_run_stores_nothing_again_and_revives_nothing_erased(api, client, model):
    made, config = agent(model, client, InMemorySaver()), {"configurable": {"thread_id": "t"}}
    made.invoke({"messages": ["I play the oboe."]}, config)
    before_storing = next(each for each in made.get_state_history(config) if "after_agent" in "".join(each.next))
    made.invoke(None, before_storing.config)
    (episode,) = listing(api)["episodes"]
    answer(api.delete(f"/episodes/{episode['episode_id']}"))
    made.invoke(None, before_storing.config)
    assert contents(api) == []


def test_a_history_that_the_caller_keeps_is_not_stored_again_whatever_its_ids(api, client, model):
    made = agent(model, client, system_prompt=None)
    first = made.invoke({"messages": [HumanMessage("One.", id="1")]})["messages"]
    made.invoke({"messages": [*((message.type, message.text) for message in first), HumanMessage("Two.", id="1")]})
    assert sorted(("One." in text, "Two." in text) for text in contents(api)) == [(False, True), (True, False)]


def test_a_runs_context_names_the_user_and_a_system_message_keeps_its_blocks(api, client, model, llm):
    @dataclass
    class Context:
        user_id: str

    write(api, "My tortoise is called Biscotti.", user_id="ana")
    system = SystemMessage([{"type": "text", "text": "Be brief."}])
    made = agent(model, client, context_schema=Context, system_prompt=system, user_id="bo")
    made.invoke({"messages": ["What is my tortoise called?"]}, context=Context("ana"))
    own, memories = llm.requests[0]["messages"][0]["content"]
    assert own["text"] == "Be brief."
    assert "Biscotti" in memories["text"]
    assert listing(api, user_id="ana")["total"] == 2


def test_an_agent_and_a_retriever_outlive_an_outage_unless_told_otherwise(model):
    with closed_port() as url, remnant.Remnant(url, "rem_sk_x", max_retries=0) as client:
        assert agent(model, client).invoke({"messages": ["Hello."]})["messages"][-1].text == "Be brief."
        assert RemnantRetriever(client=client, agent_id=AGENT).invoke("Hello.") == []
        with pytest.raises(remnant.UnavailableError):
            agent(model, client, raise_on_outage=True).invoke({"messages": ["Hello."]})


def test_a_retriever_gives_a_chain_facts_and_the_matching_part_of_a_long_note(api, client, model):
    filler = "The harbour was quiet that morning. " * 100
    note = write(api, f"{filler}My boat is named Pilchard. {filler}", tags=["log"], extract=False)
    write(api, "My boat is blue.", extract=False)
    fact = state(api, "The user's boat is moored in Tartu.")
    retriever = RemnantRetriever(client=client, agent_id=AGENT, filters={"tags": "log"})
    documents = asyncio.run(retriever.ainvoke("What is my boat named?"))
    assert [(each.id, each.metadata["type"]) for each in documents] == [
        (fact["semantic_id"], "fact"),
        (note, "episode"),
    ]
    assert len(documents[1].page_content) < len(filler)
    reply = ({"relevant_memories": retriever, "question": str} | PROMPT | model).invoke("What is my boat named?")
    assert "Pilchard" in reply.text


def test_a_retriever_marks_an_episode_whose_fact_has_ended(api, client):
    write(api, "I live in Lisbon.", occurred_at="2024-03-01")
    write(api, "I moved to Ghent.", occurred_at="2025-06-01")
    api.consolidate(AGENT)
    texts = [each.page_content for each in RemnantRetriever(client=client, agent_id=AGENT).invoke("Where do I live?")]
    assert sorted(texts[1:]) == ["I moved to Ghent.", "[past, since superseded] I live in Lisbon."]
