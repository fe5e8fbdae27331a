"""`RemnantMemory` inside a real LangChain chain, whose model is a scripted server."""

import asyncio

import pytest
from langchain_classic.chains import LLMChain
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI
from pydantic import ValidationError

import remnant
from remnant.langchain import RemnantMemory
from tests.support.calls import AGENT, contents, listing
from tests.support.faulty_http import HANG, closed_port, faulty_server
from tests.support.llm import MODEL, Reply, running_llm

# LangChain has deprecated the chains that take a memory, and says so whenever one is made.
pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")

PROMPT = ChatPromptTemplate([("system", "Be brief.\n{relevant_memories}"), ("human", "{question}")])


@pytest.fixture
def model():
    """It answers with its system message, so a reply shows what the chain was given."""
    with running_llm() as llm:
        llm.refuse = lambda request: Reply(request["messages"][0]["content"])
        yield ChatOpenAI(model=MODEL, base_url=llm.url, api_key="unused", max_retries=0)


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
