"""A scripted model for agents to talk to. It answers with its system messages, so a reply shows what it was given."""

import json
from contextlib import contextmanager

from tests.support.llm import MODEL, TOKENS, Reply, running_llm

_CALL = {"id": "call-1", "type": "function", "function": {"name": "weather", "arguments": '{"town": "Tartu"}'}}


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _answer(request):
    """Asked about the weather, it calls that tool first. Like some local servers, it gives every reply one id."""
    last = request["messages"][-1]
    echo = "\n".join(_text(each["content"]) for each in request["messages"] if each["role"] == "system") or "Noted."
    head = {"id": "chatcmpl-1", "model": MODEL, "created": 0}
    if request.get("stream"):
        deltas = [[{"index": 0, "delta": {"content": piece}}] for piece in (echo[:3], echo[3:])]
        events = [json.dumps(head | {"object": "chat.completion.chunk", "choices": each}) for each in (*deltas, [])]
        body = "".join(f"data: {event}\n\n" for event in (*events, "[DONE]"))
        return Reply(body=body, headers={"Content-Type": "text/event-stream"})
    choice = {"index": 0, "message": {"role": "assistant", "content": echo}, "finish_reason": "stop"}
    if request.get("tools") and last["role"] == "user" and "weather" in _text(last["content"]):
        choice |= {"message": {"role": "assistant", "content": None, "tool_calls": [_CALL]}}
        choice |= {"finish_reason": "tool_calls"}
    usage = TOKENS | {"total_tokens": sum(TOKENS.values())}
    return Reply(body=json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": usage}))


@contextmanager
def echoing_llm():
    """Its `requests` are the bodies that it was sent."""
    with running_llm() as llm:
        llm.requests = []
        llm.refuse = lambda request: llm.requests.append(request) or _answer(request)
        yield llm
