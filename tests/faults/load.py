"""Clients that write through any fault, as real ones do: each write has a key, and is sent until it is answered."""

import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx

from tests.support.calls import AGENT
from tests.support.llm import fact, quoted_in

CLIENTS = 8
PATIENCE_SECONDS = 300
EPOCH = datetime(2024, 1, 1, tzinfo=UTC)


@dataclass
class Write:
    body: dict
    boat: str | None  # the object of the one fact that it states
    episode_id: str | None = None  # once it is acknowledged


def find_boats(call):
    """The scripted LLM's answer when it is asked for facts."""
    boats = {boat for message in call.messages for boat in re.findall(r"I own (B\d+x)", message["text"])}
    return quoted_in(
        call, [fact(f"I own {boat}", f"The user owns {boat}.", ("user", "owns", boat)) for boat in sorted(boats)]
    )


class Load:
    def __init__(self, urls, key, seed, users):
        self.writes, self.resent = [], 0
        self._urls, self._users, self._chance = urls, users, random.Random(seed)
        self._http = httpx.Client(headers={"X-API-Key": key}, timeout=60, trust_env=False)
        self._clients = ThreadPoolExecutor(CLIENTS)
        self._closed = threading.Event()
        self._sending = []

    def add(self, count, seconds):
        """Start `count` writes, spread over that long. Returns at once."""
        now = time.monotonic()
        for n in range(count):
            self.writes.append(write := self._draw(len(self.writes)))
            self._sending.append(self._clients.submit(self._send, write, now + seconds * n / count))

    def acknowledged(self):
        return sum(write.episode_id is not None for write in self.writes)

    def wait(self):
        while self._sending:
            self._sending.pop().result()

    def close(self):
        self._closed.set()
        self._clients.shutdown(cancel_futures=True)
        self._http.close()

    def _draw(self, number):
        chance = self._chance
        boat, bulk = f"B{number}x" if chance.random() < 0.1 else None, chance.random() < 0.2
        # A backfill lands in the middle of a chain, whose edges must then change.
        minutes = chance.randrange(number + 1) if bulk else number
        body = {
            "agent_id": AGENT,
            "user_id": f"user{chance.randrange(self._users)}",
            "session_id": f"session{chance.randrange(2)}",
            "content": f"I own {boat}." if boat else f"Note {number}.",
            "occurred_at": (EPOCH + timedelta(minutes=minutes, milliseconds=number)).isoformat(timespec="milliseconds"),
            "idempotency_key": str(number),
        }
        return Write(body | ({"priority": "bulk"} if bulk else {}), boat)

    def _send(self, write, at):
        turn, pause = int(write.body["idempotency_key"]), max(at - time.monotonic(), 0)
        deadline = time.monotonic() + pause + PATIENCE_SECONDS
        while not self._closed.wait(pause):
            with suppress(httpx.TransportError):
                response = self._http.post(f"{self._urls[turn % len(self._urls)]}/api/v1/episodes", json=write.body)
                if response.is_success:
                    write.episode_id = response.json()["episode_id"]
                    return
                assert response.status_code == 503, response.text
            assert time.monotonic() < deadline, "No API took the write."
            turn, pause, self.resent = turn + 1, 0.1, self.resent + 1
