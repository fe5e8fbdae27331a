"""A loopback HTTP server that answers from a script, to show a client the faults of a network."""

import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

DROP = "close the connection without an answer"
HANG = "never answer"


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: object


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        server = self.server
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.seen.append(Seen(self.command, self.path, dict(self.headers), json.loads(content or "null")))
        passed_on = self.pass_on(content) if server.upstream else None
        reply = server.script.pop(0) if server.script else passed_on
        if reply is HANG:
            server.stopping.wait()
        elif reply is not DROP:
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def pass_on(self, content):
        url = self.server.upstream + self.path
        response = httpx.request(self.command, url, content=content, headers=dict(self.headers), trust_env=False)
        return Reply(response.status_code, response.content)

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        pass


@contextmanager
def faulty_server(*script, upstream=None):
    """With `upstream`, every request is passed on first, and the real answers follow once the script is spent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.seen, server.upstream, server.stopping = list(script), [], upstream, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
            thread.join()


@contextmanager
def closed_port():
    """The URL of a port that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
