"""A stand-in for a Qdrant server: Edge on a loopback port, with a server's key, TLS and version.

It shows what Remnant sends to a server, and is no evidence of how a real one answers.
"""

import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

_OF_A_CLUSTER = ("shard_number", "replication_factor")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, answer = self.reply(body)
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def reply(self, body):
        front, url = self.server, httpx.URL(self.path)
        route = url.path
        if route == "/readyz":
            return 200, "ready"
        if self.headers.get("api-key") != front.key:
            return 401, {"status": {"error": "The key is wrong."}}
        if route == "/":
            return 200, {"title": "stand-in", "version": front.version}
        if route.endswith("/index"):
            front.indexes[body["field_name"]] = schema = body["field_schema"]
            body["field_schema"] = schema["type"] if "enable_hnsw" in schema else schema
        elif self.command == "PUT" and "vectors" in body:
            front.layout = {name: body.pop(name) for name in _OF_A_CLUSTER if name in body}
        elif missing := _filtered_fields(body) - front.indexes.keys():
            return 400, {"status": {"error": f'Bad request: Index required but not found for "{min(missing)}"'}}
        elif route.endswith("/query/batch"):
            for stage in (stage for search in body["searches"] for stage in search.get("prefetch", [search])):
                _as_on_a_graph(stage)
        front.orderings.add(url.params.get("ordering"))
        response = front.edge.request(self.command, url.copy_remove_param("ordering"), json=body)
        return response.status_code, response.json()

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        pass


def _as_on_a_graph(stage):
    """A dense search that is not exact stays on the shelf where it starts."""
    if stage["using"] == "dense" and stage.pop("params", None) != {"exact": True}:
        del stage["filter"]["must"][0]["match"]["any"][1:]


def _filtered_fields(value):
    if isinstance(value, dict):
        return {value[name] for name in ("key", "datetime_key") if name in value} | _filtered_fields([*value.values()])
    return set().union(*map(_filtered_fields, value)) if isinstance(value, list) else set()


def make_certificate(folder):
    """A self-signed one for 127.0.0.1, with its key beside it."""
    certificate = folder / "certificate.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", certificate.with_suffix(".key"), "-out", certificate]
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", *subject, *files]
    subprocess.run(command, check=True, capture_output=True)
    return certificate


@contextmanager
def qdrant_front(edge, key, certificate=None):
    to_edge = httpx.Client(transport=httpx.HTTPTransport(uds=str(edge.address)), base_url="http://edge", timeout=60)
    with to_edge, ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as front:
        front.edge, front.key, front.version, front.indexes, front.layout = to_edge, key, "1.19.0", {}, None
        front.orderings = set()
        front.url = f"{'https' if certificate else 'http'}://127.0.0.1:{front.server_port}"
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
            front.socket = tls.wrap_socket(front.socket, server_side=True)
        threading.Thread(target=front.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield front
        finally:
            front.shutdown()
