"""What the framework integrations share: whose memory it is, how a turn is stored, and what an outage does."""

import atexit
import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypedDict

from remnant._client import Remnant
from remnant.errors import ErasedError, NotFoundError, PermissionDeniedError, UnavailableError
from remnant.types import Episode, Retrieval

log = logging.getLogger("remnant")
_QUERY_CHARS = 100_000  # the service's limit
_PAGE = 200


class LinkOptions(TypedDict, total=False):
    client: Remnant | None
    agent_id: str | None
    user_id: str | None
    session_id: str | None
    project_id: str | None
    top_k: int | None
    token_budget: int | None
    raise_on_outage: bool


class Said(NamedTuple):
    role: str
    text: str
    id: str | None = None  # the framework's own
    name: str | None = None


@cache
def _shared_client(url: str | None, api_key: str | None) -> Remnant:
    # Someone is waiting for the agent's reply, so this one gives up early.
    client = Remnant(url, api_key, timeout=5, max_retries=1)
    atexit.register(client.close)
    return client


def default_client() -> Remnant:
    """One pool for the process, since applications make an integration for each user or request."""
    return _shared_client(os.environ.get("REMNANT_API_URL"), os.environ.get("REMNANT_API_KEY"))


@dataclass(frozen=True, kw_only=True)
class Link:
    client: Remnant
    agent_id: str | None = None
    user_id: str | None = None
    session_id: str | None = None
    project_id: str | None = None
    top_k: int | None = None
    token_budget: int | None = None
    raise_on_outage: bool = False

    @classmethod
    def of(cls, options: LinkOptions) -> "Link":
        # A misspelt user_id would file one person's turns with everyone's.
        if unknown := options.keys() - LinkOptions.__optional_keys__:
            raise TypeError(
                f"Unknown option {min(unknown)}. The options are: {', '.join(LinkOptions.__annotations__)}."
            )
        filled: dict[str, Any] = {**options, "client": options.get("client") or default_client()}
        return cls(**filled)

    @property
    def ids(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("agent_id", "user_id", "session_id", "project_id")}

    def recall(self, query: str, **options: Any) -> Retrieval | None:
        """None for a blank query, and in an outage."""
        if len(query) > _QUERY_CHARS:  # a pasted document: the question is at one end or the other
            query = query[: _QUERY_CHARS // 2] + query[-_QUERY_CHARS // 2 :]
        if query.strip():
            with self.outage("The agent goes on without memories."):
                bounds: dict[str, Any] = {"top_k": self.top_k, "token_budget": self.token_budget}
                return self.client.retrieve(query, **self.ids | bounds | options)
        return None

    def prompt(self, query: str) -> str:
        found = self.recall(query)
        return found.injection_prompt if found else ""

    def store(self, turn: Sequence[Said], **fields: Any) -> None:
        """One episode. The service strips an echo of its prompt, and drops messages whose ids it has seen."""
        messages = [
            {"role": said.role, "content": said.text, "name": said.name, "id": self._message_id(turn[0], said)}
            for said in turn
            if said.text.strip()
        ]
        if messages:
            with self.outage("This turn may not have been stored."), suppress(ErasedError):
                self.client.episodes.write(messages=messages, **self.ids, **fields)

    def episodes(self, **filters: Any) -> Iterator[Episode]:
        """This agent's and user's own, newest first."""
        if self.agent_id is None:
            raise ValueError("This needs an agent_id: without one it would cover every agent.")
        filters = {"agent_id": self.agent_id, "user_id": self.user_id or "default", "scope": "user"} | filters
        offset = 0
        while True:
            try:
                page = self.client.episodes.list(**filters, limit=_PAGE, offset=offset)
            except PermissionDeniedError:
                if self.user_id is not None or filters["user_id"] != "default":
                    raise
                filters["user_id"] = None  # the key is bound to a user, and sees no other
                continue
            yield from page.episodes
            if (offset := offset + _PAGE) >= page.total:
                return

    def erase(self, episodes: Sequence[Episode]) -> None:
        """Last first, so that a failure on the way leaves the newest of a listing, and not an older one."""
        for episode in reversed(episodes):
            with suppress(NotFoundError):
                self.client.episodes.erase(episode.episode_id)

    @contextmanager
    def outage(self, consequence: str) -> Iterator[None]:
        """Only an outage is passed over. A wrong key or id would never mend itself, so it raises."""
        try:
            yield
        except UnavailableError as error:
            if self.raise_on_outage:
                raise
            log.warning("%s %s", error, consequence)

    def _message_id(self, first: Said, said: Said) -> str | None:
        """Applications number messages from 1 in each session, and some model servers repeat their ids."""
        if said.id is None:
            return None
        return hashlib.sha256(json.dumps([self.session_id, first.id, said]).encode()).hexdigest()


def last_turn(history: Iterable[Said]) -> list[Said]:
    """The user's latest run of messages, and all that follows it."""
    turn: list[Said] = []
    for said in history:
        if said.role == "user" and turn and turn[-1].role != "user":
            turn = []
        turn.append(said)
    return turn


def question(history: Iterable[Said]) -> str:
    return "\n".join(said.text for said in last_turn(history) if said.role == "user")
