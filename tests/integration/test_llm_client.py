"""The LLM client against servers' quirks."""

import json
from contextlib import AsyncExitStack
from uuid import uuid4

import pytest
from pydantic import SecretStr

from remnant_core.derive.llm.prompting import prompt
from remnant_core.errors import Unavailable
from remnant_core.models.llm import Llm
from remnant_core.models.llm_reply import TooLong, Unreadable
from remnant_core.models.llm_usage import Usage
from remnant_core.models.openai_client import open_client
from remnant_core.settings import Settings
from tests.support.llm import ALL_FORMATS, Reply, running_llm

QUESTION = prompt("facts", messages=[{"id": "m1", "text": "My therapist is Ysolde."}])
NOTHING = {"facts": []}


@pytest.fixture
def server():
    with running_llm() as server:
        yield server


@pytest.fixture
async def connect(server):
    async with AsyncExitStack() as stack:

        def connect(**settings):
            llm = Llm(Settings(llm_model=uuid4().hex, llm_url=server.url, **settings))
            stack.push_async_callback(llm.close)
            return llm

        yield connect


@pytest.mark.parametrize("only", ALL_FORMATS)
async def test_the_format_that_a_server_takes_is_found_once(server, connect, only):
    llm, usage, server.formats = connect(), Usage(), [only]
    assert await llm.ask(QUESTION, usage) == NOTHING

    server.formats = ALL_FORMATS
    await llm.ask(QUESTION, usage)

    assert [call.request.get("response_format", {}).get("type") for call in server.calls] == [only, only]
    assert usage == Usage(calls=2, prompt_tokens=200, completion_tokens=20)


async def test_parameters_that_a_server_refuses_are_left_out_and_the_schema_is_kept(server, connect):
    def refuse(request):
        if "max_tokens" in request:
            return Reply("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", status=400)
        if "temperature" in request:
            return Reply("Unsupported value: 'temperature' does not support 0.", status=400)
        return Reply("System role not supported", status=400) if request["messages"][0]["role"] == "system" else None

    server.refuse = refuse
    assert await connect(llm_reply_tokens=900).ask(QUESTION, Usage()) == NOTHING

    [call] = server.calls
    assert (call.request["max_completion_tokens"], call.request["response_format"]["type"]) == (900, "json_schema")
    assert call.request["messages"][0]["content"].startswith(QUESTION.instructions)


async def test_a_refused_prompt_does_not_cost_later_ones_their_schema(server, connect):
    llm = connect()
    server.refuse = lambda request: Reply(f"Filtered: {request['messages'][-1]['content']}", status=400)
    with pytest.raises(Unreadable) as refusal:
        await llm.ask(QUESTION, Usage())
    assert "Ysolde" not in str(refusal.value)

    server.refuse = lambda request: None
    await llm.ask(QUESTION, Usage())
    assert server.calls[-1].request["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        *((Reply("no", status=status), Unavailable) for status in (401, 404, 408, 429, 500, 503)),
        (Reply(body="<html>Bad gateway</html>"), Unavailable),
        (Reply(body='{"error": {"message": "upstream failed"}}'), Unavailable),
        (Reply("This model's maximum context length is 4096 tokens.", status=400), TooLong),
        (Reply("too large", status=413), TooLong),
        (Reply(json.dumps(NOTHING), finish_reason="length"), TooLong),
        (Reply(None), Unreadable),
        (Reply(""), Unreadable),
    ],
)
async def test_an_outage_is_told_from_a_bad_reply(server, connect, reply, error):
    server.facts = lambda call: reply
    with pytest.raises(error):
        await connect().ask(QUESTION, Usage())
    assert len(server.calls) == 1


async def test_content_may_come_in_parts(server, connect):
    parts = [{"type": "thinking", "text": '{"facts": ["draft"]}'}, {"type": "text", "text": json.dumps(NOTHING)}]
    server.facts = lambda call: Reply(parts)
    assert await connect().ask(QUESTION, Usage()) == NOTHING


async def test_a_server_that_hangs_is_unavailable(server, connect):
    with server.holding("facts"), pytest.raises(Unavailable, match="TIMEOUT"):
        await connect(llm_timeout_seconds=0.2).ask(QUESTION, Usage())


async def test_nothing_is_sent_during_the_pause_that_a_server_asked_for(server, connect):
    llm, server.facts = connect(), lambda call: Reply("slow down", status=429, headers={"Retry-After": "120"})
    for _ in range(2):
        with pytest.raises(Unavailable):
            await llm.ask(QUESTION, Usage())
    assert len(server.calls) == 1


async def test_openai_variables_reach_no_server(server, connect, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "stray")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Other: stray")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)

    await connect().ask(QUESTION, Usage())
    await connect(llm_api_key=SecretStr("ours")).ask(QUESTION, Usage())

    assert not any("stray" in value for call in server.calls for value in call.headers.values())
    assert server.calls[1].headers["authorization"] == "Bearer ours"
    async with open_client(None, None, timeout=1, retries=0) as unused:
        assert not str(unused.base_url).startswith(server.url)
