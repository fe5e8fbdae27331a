"""Episodes in memory, for the pure functions that read them."""

from datetime import datetime
from uuid import uuid4

from remnant_core.episodes.model import Episode, Part, Role


def episode(*messages, at="2024-06-12T10:00:00Z", speaker=None, **fields):
    """Each message is the user's text, or a pair of a role and its text."""
    content, parts = "", []
    for message in messages:
        role, text = ("user", message) if isinstance(message, str) else message
        parts.append(Part(Role(role), speaker, len(content), len(content) + len(text)))
        content += f"{text}\n"
    moment = datetime.fromisoformat(at)
    return Episode(
        agent_id="aide",
        episode_id=uuid4(),
        raw_content=content,
        parts=tuple(parts),
        occurred_at=moment,
        created_at=moment,
        **fields,
    )
