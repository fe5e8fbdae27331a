"""The names that files give to the parts of a message, whatever their case and spacing."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

# The first name that a file has wins.
_NAMES = {
    "content": ("content", "text", "message", "body", "utterance", "message_text", "msg"),
    "role": ("role",),
    "speaker": ("speaker", "name", "sender", "author", "from", "speaker_name", "sender_name", "username", "user"),
    "when": ("occurred_at", "timestamp", "time_stamp", "created_at", "create_time", "datetime", "date_time", "sent_at"),
    "date": ("date", "day", "created", "sent", "when", "ts"),
    "time": ("time",),
    "session_id": ("session_id", "conversation_id", "thread_id", "chat_id", "session", "conversation", "thread"),
    "user_id": ("user_id",),
    "agent_id": ("agent_id",),
    "id": ("id", "message_id"),
    "metadata": ("metadata",),
    "messages": ("messages",),
    "refusal": ("refusal",),
    "tool_calls": ("tool_calls",),
    "function_call": ("function_call",),
}
_RANKS = {name.replace("_", ""): (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names)}


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def field_of(name: str) -> tuple[str, int] | None:
    """The field, and this name's rank among its names. A unit may follow, as in "Timestamp (UTC)"."""
    return _RANKS.get(plain(name).removesuffix("_utc").replace("_", ""))


def fields_in(names: Iterable[str]) -> set[str]:
    return {found[0] for name in names if (found := field_of(name))}


def sort_fields(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The known fields under their usual names, and all the others. Empty ones are left out."""
    ranked = [(field_of(name), name, value) for name, value in given.items() if value not in (None, "")]
    known: dict[str, Any] = {}
    others = {}
    for found, name, value in sorted(ranked, key=lambda entry: entry[0][1] if entry[0] else 0):
        if found is None or found[0] in known:
            others[plain(name) or name] = value
        else:
            known[found[0]] = value
    return known, others
