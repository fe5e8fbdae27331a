"""`RemnantMemory` inside a real AutoGen agent, whose model is a scripted server."""

import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_core.memory import Memory, MemoryContent, MemoryMimeType
from autogen_core.model_context import BufferedChatCompletionContext
from autogen_ext.models.openai import OpenAIChatCompletionClient

import remnant
from remnant.autogen import RemnantMemory
from tests.support.calls import AGENT, contents, write
from tests.support.chat import echoing_llm
from tests.support.faulty_http import closed_port
from tests.support.llm import MODEL

# Like many models, this one takes system messages only at the start.
ABLE = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), True) | {"family": "unknown"}


@pytest.fixture
def llm():
    with echoing_llm() as llm:
        yield llm


@pytest.fixture
async def model(llm):
    model = OpenAIChatCompletionClient(model=MODEL, base_url=llm.url, api_key="unused", model_info=dict(ABLE))
    yield model
    await model.close()


@pytest.fixture
def client(api):
    with remnant.Remnant(api.url, api.key) as client:
        yield client


def text(content, **metadata):
    return MemoryContent(content=content, mime_type=MemoryMimeType.TEXT, metadata=metadata)


async def test_an_agent_is_given_one_fresh_block_and_its_turns_are_stored_once(api, client, llm, model):
    memory = RemnantMemory(client=client, agent_id=AGENT, user_id="ana")
    await memory.add(text("My tortoise is called Biscotti."))
    agent = AssistantAgent("aide", model, system_message="Be brief.", memory=[memory])
    for question in ("What is my tortoise called?", "Is my tortoise a pet?"):
        result = await agent.run(task=question)
        assert [message.type for message in result.messages] == ["TextMessage", "MemoryQueryEvent", "TextMessage"]
        assert "Biscotti" in result.messages[-1].content
        await memory.add_turn(result.messages)
        await memory.add_turn(result.messages)
    assert llm.requests[-1]["messages"][0]["content"].count("<remnant-memory>") == 1
    assert contents(api, user_id="ana") == [
        "My tortoise is called Biscotti.",
        "user: Is my tortoise a pet?\nassistant (aide): Be brief.",
        "user: What is my tortoise called?\nassistant (aide): Be brief.",
    ]


async def test_a_context_that_keeps_only_its_tail_still_gets_the_memories(api, client, model):
    write(api, "My tortoise is called Biscotti.")
    memory, context = RemnantMemory(client=client, agent_id=AGENT), BufferedChatCompletionContext(2)
    agent = AssistantAgent("aide", model, system_message=None, memory=[memory], model_context=context)
    await agent.run(task="Hello.")
    assert "Biscotti" in (await agent.run(task="What is my tortoise called?")).messages[-1].content


async def test_it_is_queried_and_clears_only_what_it_stored_for_its_user(api):
    write(api, "Written by another way in.", user_id="ana")
    write(api, "Bo's.", user_id="bo", source="autogen")
    with remnant.Remnant(api.url, api.with_key(user_id="ana").key) as client:
        memory = RemnantMemory(client=client, agent_id=AGENT)
        await memory.add(MemoryContent(content={"bike": "ZX-4471"}, mime_type=MemoryMimeType.JSON, metadata={"n": 1}))
        with pytest.raises(ValueError, match="text and JSON"):
            await memory.add(MemoryContent(content=b"\x89PNG", mime_type=MemoryMimeType.BINARY))
        (best,) = (await memory.query("ZX-4471", top_k=1, include_semantic=False)).results
        assert (best.content, best.metadata["n"]) == ('{"bike": "ZX-4471"}', 1)
        await memory.clear()
    assert contents(api) == ["Bo's.", "Written by another way in."]


async def test_it_is_saved_as_a_component_without_its_key(api, client, monkeypatch):
    write(api, "My tortoise is called Biscotti.", user_id="ana")
    saved = RemnantMemory(client=client, agent_id=AGENT, user_id="ana").dump_component()
    assert api.key not in saved.model_dump_json()
    monkeypatch.setenv("REMNANT_API_URL", api.url)
    monkeypatch.setenv("REMNANT_API_KEY", api.key)
    assert "Biscotti" in (await Memory.load_component(saved).query("tortoise")).results[0].content


async def test_an_agent_outlives_an_outage_unless_told_otherwise(model):
    with closed_port() as url, remnant.Remnant(url, "rem_sk_x", max_retries=0) as client:
        memory = RemnantMemory(client=client, agent_id=AGENT)
        result = await AssistantAgent("aide", model, system_message="Be brief.", memory=[memory]).run(task="Hello.")
        await memory.add_turn(result.messages)
        assert result.messages[-1].content == "Be brief."
        strict = RemnantMemory(client=client, agent_id=AGENT, raise_on_outage=True)
        with pytest.raises(remnant.UnavailableError):
            await AssistantAgent("aide", model, memory=[strict]).run(task="Hello.")
