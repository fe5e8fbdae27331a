"""Chat messages, from whichever format, as episodes: one for each message."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from remnant_api.reading import read_value
from remnant_cli.transfer.fields import fields_in, sort_fields
from remnant_cli.transfer.filing import Filing, as_id, digest
from remnant_core.episodes.model import Role
from remnant_core.episodes.requests import Message, NewEpisode
from remnant_core.episodes.transcript import message_text
from remnant_core.errors import Invalid
from remnant_core.text.clean import tidy

_ROLES = {
    **{role.value: role for role in Role},
    **{name: Role(name) for name in ("developer", "function", "human", "ai")},
    **dict.fromkeys(("bot", "chatbot", "agent", "model", "gpt", "chatgpt"), Role.ASSISTANT),
    "customer": Role.USER,
}
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.?m\.?)?", re.IGNORECASE)
_SAID = ("content", "refusal", "tool_calls", "function_call")


def is_message(given: dict[str, Any]) -> bool:
    return not fields_in(given).isdisjoint(_SAID)


class Turns:
    """The messages of one file or one conversation, in order. `shared` holds the fields that they all have."""

    def __init__(self, filing: Filing, shared: dict[str, Any] | None = None) -> None:
        self._filing, self._shared = filing, shared or {}
        self._session: str | None = None
        self._last_time: datetime | None = None
        self._last_text = ""

    def read(self, given: object) -> Iterator[NewEpisode]:
        """A message that says nothing makes no episode. Fields that are not known are kept as metadata."""
        if not isinstance(given, dict):
            raise Invalid("A message must be an object with a role and content.")
        if not is_message(given):
            raise Invalid("This message has no field named content, text or message.")
        own, others = sort_fields(given)
        fields = self._shared | own
        said = {name: fields[name] for name in _SAID if name in fields}
        if isinstance(said.get("content"), int | float):
            said["content"] = str(said["content"])
        if not said:
            return
        role, speaker = _who(fields)
        text = tidy(message_text(read_value(said | {"role": role}, Message)))
        if not text.strip():
            return
        session = as_id(fields.get("session_id"))
        if session != self._session:
            self._session, self._last_time, self._last_text = session, None, ""
        at = self._time(own, others)
        owner = self._filing.owner(fields.get("agent_id"), fields.get("user_id"))
        # With no time, only what it follows tells one file's "Thanks" from another's.
        context = at.astimezone(UTC).isoformat(timespec="seconds") if at else self._last_text
        key = self._filing.numbered(digest(*owner.values(), session, context, role, speaker, text.strip()))
        self._last_time, self._last_text = at or self._last_time or self._time(self._shared, {}), text.strip()
        metadata = fields.get("metadata", {})
        yield self._filing.episode(
            key,
            self._last_time,
            {
                **owner,
                "session_id": session,
                "role": role,
                "speaker": speaker,
                "content": text,
                "metadata": others | (metadata if isinstance(metadata, dict) else {"metadata": metadata}),
            },
        )

    def _time(self, fields: dict[str, Any], others: dict[str, Any]) -> datetime | None:
        given = [fields[name] for name in ("when", "date", "time") if name in fields]
        clocks = [value for value in given if _CLOCK.match(str(value))]
        dates = [value for value in given if value not in clocks]
        if not dates:
            others |= {"time": clocks[0]} if clocks else {}  # into a recording, or of a day that nobody wrote down
            return None
        if clocks and ":" not in str(dates[0]):
            return self._filing.dates.read(f"{dates[0]} {clocks[0]}")
        return self._filing.dates.read(dates[0])


def _who(fields: dict[str, Any]) -> tuple[Role, str | None]:
    """A transcript may have roles, names, or one column that holds either."""
    speaker = as_id(fields.get("speaker"))
    if "role" not in fields:
        role = _ROLES.get((speaker or "").strip().casefold())
        return (role, None) if role else (Role.USER, speaker)
    if (role := _ROLES.get(str(fields["role"]).strip().casefold())) is None:
        raise Invalid(
            f"The role '{str(fields['role'])[:40]}' is not one of: {', '.join(Role)}. A name belongs under speaker."
        )
    return role, speaker
