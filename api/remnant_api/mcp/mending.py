"""The MCP library refuses a whole message for half a surrogate pair, which a client makes by cutting an emoji."""

import json
import re
from typing import Any

from remnant_core.text.clean import clean

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


def mend(message: bytes) -> bytes:
    if not _SURROGATE.search(message):
        return message
    try:
        return json.dumps(_cleaned(json.loads(message))).encode()
    except (ValueError, RecursionError):
        return message  # for the library to refuse


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        # Ids are never altered.
        return {key: entry if key.endswith("_id") else _cleaned(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_cleaned(entry) for entry in value]
    return clean(value) if isinstance(value, str) else value
