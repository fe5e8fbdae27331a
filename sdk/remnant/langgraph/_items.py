"""An item of the store as an episode: its value in the metadata, and the text to search as the content."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

from remnant.types import Episode

KIND = "langgraph_item"
_TAG_CHARS = 256


def source_of(namespace: tuple[str, ...], key: str) -> str:
    return json.dumps([*namespace, key])


def tag_of(prefix: tuple[str, ...]) -> str | None:
    """Tags ignore case and are cut short, so whatever is found by one is checked again."""
    return f"namespace:{'.'.join(prefix)}"[:_TAG_CHARS] if prefix else None


def to_fields(op: PutOp, value: Mapping[str, Any], created_at: datetime | None) -> dict[str, Any]:
    if op.index is None:
        lines = [
            f"{name}: {held if isinstance(held, str) else json.dumps(held, ensure_ascii=False, default=str)}"
            for name, held in value.items()
        ]
    else:
        lines = [text for path in op.index or () for text in get_text_at_path(dict(value), path)]
    text = "\n".join(lines).strip()
    item = {"namespace": op.namespace, "key": op.key, "value": value, "indexed": bool(text), "created_at": created_at}
    return {
        "content": text or "[an item with no text to search]",
        "kind": KIND,
        "source": source_of(op.namespace, op.key),
        "tags": [tag_of(op.namespace[:size]) for size in range(1, len(op.namespace) + 1)],
        "metadata": item,
        "extract": False,  # it is a program's data, and nobody's statement
    }


def to_item(episode: Episode, score: float | None = None) -> SearchItem:
    item = episode.metadata
    created_at = datetime.fromisoformat(item["created_at"]) if item["created_at"] else episode.occurred_at
    return SearchItem(tuple(item["namespace"]), item["key"], item["value"], created_at, episode.occurred_at, score)
