"""A relay on loopback in front of the tests' Neo4j, so that a test can have an outage without stopping the server."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Relay(ThreadingTCPServer):
    def __init__(self, neo4j):
        super().__init__(("127.0.0.1", 0), _Connection)
        target = urlsplit(neo4j.url)
        self.target = (target.hostname, target.port or 7687)
        self.neo4j = replace(neo4j, url=f"bolt://127.0.0.1:{self.server_address[1]}")
        self.state = "open"

    @contextmanager
    def outage(self, state="down"):
        """`down` drops every connection. `silent` keeps them and passes nothing on."""
        self.state = state
        try:
            yield
        finally:
            self.state = "open"


class _Connection(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as server:
            other_end = {self.request: server, server: self.request}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.server.state != "down":
                for end in select.select(other_end, [], [], 0.1)[0]:
                    if not (data := end.recv(65536)):
                        return
                    if self.server.state == "open":
                        other_end[end].sendall(data)


@contextmanager
def relay_to(neo4j):
    with Relay(neo4j) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.state = "down"
            relay.shutdown()
