"""An OpenAI-compatible server of toy embedding models, which notes every request. `words-N` has N dimensions."""

import json
import re
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def embed(model, text):
    vector = [0.001] * int(model.rpartition("-")[2])
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(f"{model} {word}".encode()) % len(vector)] += 1
    return vector


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(self.path)
        if self.path != "/embeddings" or not request["model"].startswith("words-"):
            self.send_error(404)
            return
        data = [{"index": n, "embedding": embed(request["model"], text)} for n, text in enumerate(request["input"])]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def word_models():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
