"""A local server that speaks OpenAI's chat protocol with scripted replies.

It tests the code around a model, and is no evidence of a model's quality.
"""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted"
ALL_FORMATS = ("json_schema", "json_object", None)
TOKENS = {"prompt_tokens": 100, "completion_tokens": 10}


@dataclass
class Reply:
    """A completion's content; or, with a status or a body, what the server sends instead of a completion."""

    content: object = ""
    finish_reason: str = "stop"
    status: int = 200
    body: str | None = None
    headers: dict = field(default_factory=dict)

    def encoded(self):
        if self.status != 200 or self.body is not None:
            return (self.body or json.dumps({"error": {"message": self.content}})).encode()
        choice = {"message": {"role": "assistant", "content": self.content}, "finish_reason": self.finish_reason}
        return json.dumps({"object": "chat.completion", "choices": [choice], "usage": TOKENS}).encode()


@dataclass
class Call:
    request: dict
    headers: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def data(self):
        return json.loads(self.request["messages"][-1]["content"].rpartition("\n")[2])

    @property
    def kind(self):
        return "parse" if "episodes" in self.data else "facts" if "messages" in self.data else "summary"

    @property
    def text(self):
        return json.dumps(self.data, ensure_ascii=False)

    @property
    def messages(self):
        """Those that the model is asked to read."""
        return [message for message in self.data["messages"] if not message.get("context")]

    def label(self, words):
        """The label of the fact that was shown with these words."""
        facts = self.data.get("known_facts") or self.data.get("facts", ())
        return next((fact["id"] for fact in facts if words in fact["fact"]), None)


def fact(quote, sentence, slot=("", "", ""), **fields):
    """A fact in the reply format."""
    named = dict(zip(("subject", "predicate", "object"), slot, strict=True))
    return {"evidence": [{"message": "m1", "quote": quote}], "fact": sentence, **named, **fields}


def lives_in(quote, town, **fields):
    return fact(quote, f"The user lives in {town}.", ("user", "lives_in", town), cardinality="one", **fields)


def quoted_in(call, facts):
    """Those whose quote is in a message of the call, citing each message that has it."""
    cited = [
        {**said, "evidence": [{"message": m["id"], "quote": quote} for m in call.messages if quote in m["text"]]}
        for said in facts
        for quote in [said["evidence"][0]["quote"]]
    ]
    return {"facts": [said for said in cited if said["evidence"]], "retractions": []}


class ScriptedLlm:
    """Set `parse`, `facts` or `summary` to a function from a Call to an answer: a dict, a text or a Reply."""

    def __init__(self, url):
        self.url = url
        self.formats = ALL_FORMATS
        self.refuse = lambda request: None
        self.reset()

    @property
    def env(self):
        return {"REMNANT_LLM_MODEL": MODEL, "REMNANT_LLM_URL": self.url}

    def reset(self):
        self.calls = []
        self.parse = lambda call: {"episodes": [{"id": episode["id"]} for episode in call.data["episodes"]]}
        self.facts = lambda call: {"facts": []}
        self.summary = lambda call: {"summaries": []}

    def finds(self, *facts):
        """Answer with each of these whenever its quote is shown."""
        self.facts = lambda call: quoted_in(call, facts)

    def asked(self, kind=None, about=""):
        return [call for call in self.calls if kind in (None, call.kind) and about in call.text]

    @contextmanager
    def holding(self, kind):
        """Keep replies of one kind back until the block ends. Yields an event that is set once one is held."""
        script, held, released = getattr(self, kind), threading.Event(), threading.Event()

        def hold(call):
            held.set()
            released.wait(120)
            return script(call)

        setattr(self, kind, hold)
        try:
            yield held
        finally:
            setattr(self, kind, script)
            released.set()

    def answer(self, request, headers):
        if request.get("response_format", {}).get("type") not in self.formats:
            return Reply("This response_format type is unavailable.", status=400)
        if refusal := self.refuse(request):
            return refusal
        self.calls.append(call := Call(request, headers))
        answer = getattr(self, call.kind)(call)
        if isinstance(answer, Reply):
            return answer
        return Reply(answer if isinstance(answer, str) else json.dumps(answer))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:  # the worker was killed as it asked
            return
        request = json.loads(sent)
        reply = Reply("No such route.", status=404)
        if self.path == "/v1/chat/completions":
            reply = self.server.llm.answer(request, {name.lower(): value for name, value in self.headers.items()})
        body = reply.encoded()
        with suppress(ConnectionError):  # the client may have given up on a reply that was held
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def running_llm():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.llm = ScriptedLlm(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.llm
        finally:
            server.shutdown()
