"""Turn what a reader found into a write: whose it is, when it happened, and a key that tells a repeat."""

import hashlib
import json
import sqlite3
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize
from uuid import UUID

from remnant_api.reading import read_value
from remnant_cli.transfer.dates import DateOrder, Dates
from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.drafts import draft_episode
from remnant_core.episodes.requests import NewEpisode
from remnant_core.facts.drafting import check_fact
from remnant_core.facts.requests import NewFact
from remnant_core.scopes import DEFAULT_ID
from remnant_core.text.clean import clean

# For the service's own checks, made here so that a file is refused before any of it is written.
_ANYONE = Caller(tenant=Tenant(UUID(int=0), b""), role=KeyRole.ADMIN)


def digest(*parts: object) -> str:
    """Keys outlive releases, so what goes into one never changes. An editor's spaces and accents make no new one."""
    folded = [" ".join(normalize("NFC", clean(part)).split()) if isinstance(part, str) else part for part in parts]
    return hashlib.sha256(json.dumps(folded, default=str).encode()).hexdigest()[:32]


class Filing:
    """For one pass over a file."""

    def __init__(self, agent_id: str | None, user_id: str | None, order: DateOrder | None) -> None:
        self._agent_id, self._user_id = agent_id, user_id
        self.dates = Dates(order)
        self.formats: dict[str, None] = {}  # the names of those that were met
        self.passed_over = 0  # files of a folder that are not notes
        self._now = datetime.now(UTC)
        # A nameless database spills to disk, so memory stays flat however many messages there are.
        self._scratch = sqlite3.connect("")
        self._scratch.execute("CREATE TABLE counts (digest TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID")
        self._scratch.execute("CREATE TABLE chats (digest TEXT PRIMARY KEY, session TEXT) WITHOUT ROWID")

    def close(self) -> None:
        self._scratch.close()

    @property
    def names_owner(self) -> bool:
        return self._agent_id is not None or self._user_id is not None

    def owner(self, agent_id: object = None, user_id: object = None) -> dict[str, str]:
        """The options win over the file's own ids."""
        return {
            "agent_id": self._agent_id or as_id(agent_id) or DEFAULT_ID,
            "user_id": self._user_id or as_id(user_id) or DEFAULT_ID,
        }

    def numbered(self, key: str) -> str:
        """A second "OK" in the same minute is another message, and not a repeat of the first."""
        counted = self._scratch.execute(
            "INSERT INTO counts VALUES (?, 1) ON CONFLICT (digest) DO UPDATE SET n = n + 1 RETURNING n", (key,)
        )
        return f"{key}-{counted.fetchone()[0]}"

    def note_chat(self, key: str, session: str) -> None:
        self._scratch.execute("INSERT OR IGNORE INTO chats VALUES (?, ?)", (key, clean(session)))

    def session_of_chat(self, key: str) -> str | None:
        rows = self._scratch.execute("SELECT session FROM chats WHERE digest = ?", (key,))
        return next((session for (session,) in rows), None)

    def episode(self, key: str, at: datetime | None, fields: dict[str, Any]) -> NewEpisode:
        how = {"priority": "bulk", "occurred_at": (at or self._now).isoformat(), "idempotency_key": f"import-{key}"}
        episode = read_value(fields | how, NewEpisode)
        draft_episode(_ANYONE, episode)
        return episode

    def fact(self, key: str, fields: dict[str, Any]) -> NewFact:
        fact = read_value(fields | {"idempotency_key": f"import-{key}"}, NewFact)
        check_fact(fact)
        return fact


def as_id(value: object) -> str | None:
    return None if value is None or value == "" else str(value)
