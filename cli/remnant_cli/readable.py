"""Facts and episodes as lines for a person at a terminal."""

import re
from typing import Any

import msgspec

from remnant.types import EpisodeHit, Fact, FactPage, Retrieval

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WHOLE_CHARS = 400


def printable(line: str) -> str:
    """Stored text must not move the cursor, or otherwise give the terminal orders."""
    return _CONTROLS.sub("\ufffd", line)


def recalled_lines(answer: Any) -> list[str]:
    found = msgspec.convert(answer, Retrieval)
    facts = [_fact(hit) for hit in found.semantic_memories if hit.in_prompt]
    episodes = [_episode(hit) for hit in found.episodes if hit.in_prompt]
    sections = (("Facts", facts), ("Episodes", episodes))
    lines = [line for title, own in sections if own for line in (title, *(f"  {text}" for text in own))]
    return lines or ["Nothing that is remembered bears on that."]


def fact_page_lines(answer: Any) -> list[str]:
    page = msgspec.convert(answer, FactPage)
    by_owner: dict[str, list[str]] = {}
    for fact in page.memories:
        by_owner.setdefault(f"Agent {fact.agent_id}, user {fact.user_id}", []).append(f"  {_fact(fact)}")
    lines = [line for owner, own in by_owner.items() for line in (owner, *own)]
    if len(page.memories) < page.total:
        lines.append(f"{len(page.memories)} of {page.total} are shown. See --limit and --offset.")
    return lines or ["No facts."]


def _fact(fact: Fact) -> str:
    until = f" until {fact.valid_until.date()}" if fact.valid_until else ""
    standing = f"  [{fact.status}{until}]" if until or fact.status != "active" else ""
    return f"{fact.valid_from.date()}  {_one_line(fact.fact)}{standing}"


def _episode(hit: EpisodeHit) -> str:
    episode, text = hit.episode, hit.episode.raw_content
    if len(text) > _WHOLE_CHARS:
        start, end = hit.span
        text = ("… " if start else "") + text[start:end] + (" …" if end < len(text) else "")
    labels = "".join(f"{label}: " for label in (episode.title, episode.speaker) if label)
    marks = "".join(f"  #{tag}" for tag in episode.tags) + ("  [since superseded]" if hit.outdated else "")
    return f"{episode.occurred_at.date()}  {_one_line(labels + text)}{marks}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
