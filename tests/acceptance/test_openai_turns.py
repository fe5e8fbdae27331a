"""`turn` and `aturn` around the `openai` package's real clients, whose model is a scripted server."""

import asyncio
import copy

import openai
import pytest

import remnant
from remnant.openai import aturn, turn
from tests.support.calls import AGENT, contents, write
from tests.support.chat import echoing_llm
from tests.support.faulty_http import DROP, closed_port, faulty_server
from tests.support.llm import MODEL, Reply

SYSTEM = {"role": "system", "content": "Be brief."}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def llm():
    with echoing_llm() as llm:
        yield llm


@pytest.fixture
def model(llm):
    with openai.OpenAI(base_url=llm.url, api_key="unused", max_retries=0) as model:
        yield model


@pytest.fixture
def options(api):
    with remnant.Remnant(api.url, api.key) as client:
        yield {"client": client, "agent_id": AGENT, "model": MODEL}


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("awaited", [False, True], ids=["turn", "aturn"])
def test_a_turn_recalls_and_stores_only_what_is_new(api, llm, model, options, awaited, stream):
    async def ask_awaited(**request):
        async with openai.AsyncOpenAI(base_url=llm.url, api_key="unused") as model:
            reply = await aturn(model, **request)
            return [chunk async for chunk in reply] if stream else reply

    write(api, "My tortoise is called Biscotti.", user_id="ana")
    messages = [SYSTEM, user("Hello."), {"role": "assistant", "content": "Hi."}, user("What is my tortoise called?")]
    request = {"messages": messages, "user_id": "ana", "session_id": "s", "stream": stream, "temperature": 0, **options}
    untouched = copy.deepcopy(messages)
    reply = asyncio.run(ask_awaited(**request)) if awaited else turn(model, **request)
    text = (
        "".join(c.delta.content for each in reply for c in each.choices) if stream else reply.choices[0].message.content
    )
    assert "Biscotti" in text
    assert messages == untouched
    assert (llm.requests[0]["temperature"], len(llm.requests[0]["messages"])) == (0, 4)
    assert contents(api, session_id="s") == ["user: What is my tortoise called?\nassistant: Be brief."]


def test_a_loop_of_tool_calls_stores_the_question_once_and_no_picture(api, model, options):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [SYSTEM, user([{"type": "text", "text": "And the weather?"}, picture])]
    call = turn(model, messages=messages, tools=TOOLS, **options).choices[0].message
    messages += [call, {"role": "tool", "tool_call_id": call.tool_calls[0].id, "content": "Sleet."}]
    turn(model, messages=messages, tools=TOOLS, **options)
    assert contents(api) == ["And the weather?", "Be brief."]


def test_a_stream_that_the_caller_stops_is_stored_as_far_as_it_was_read(api, model, options):
    chunks = turn(model, messages=[SYSTEM, user("Hello.")], stream=True, **options)
    next(chunks)
    chunks.close()
    assert contents(api) == ["user: Hello.\nassistant: Be "]


def test_a_turn_whose_model_fails_stores_nothing(api, llm, model, options):
    llm.refuse = lambda request: Reply("Overloaded.", status=500)
    with pytest.raises(openai.InternalServerError):
        turn(model, messages=[user("Hello.")], **options)
    with pytest.raises(TypeError, match="userid"):
        turn(model, messages=[user("Hello.")], userid="ana", **options)
    assert contents(api) == []


def test_a_write_whose_answer_is_lost_is_stored_once(api, model, options):
    with (
        faulty_server(DROP, DROP, DROP, upstream=api.url) as relay,
        remnant.Remnant(relay.url, api.key, max_retries=1) as client,
    ):
        turn(model, messages=[user("Hello.")], **options | {"client": client})
        assert [seen.path for seen in relay.seen].count("/api/v1/episodes") == 2
    assert contents(api) == ["user: Hello.\nassistant: Noted."]


def test_a_turn_outlives_an_outage_unless_told_otherwise(model):
    with closed_port() as url, remnant.Remnant(url, "rem_sk_x", max_retries=0) as client:
        request = {"client": client, "agent_id": AGENT, "model": MODEL, "messages": [user("Hello.")]}
        assert turn(model, **request).choices[0].message.content == "Noted."
        with pytest.raises(remnant.UnavailableError):
            turn(model, raise_on_outage=True, **request)
