"""The LLM form of parsing."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from remnant_core.derive import rules
from remnant_core.derive.llm.answers import SaidParse, read_items, share
from remnant_core.derive.llm.excerpts import spoken
from remnant_core.derive.llm.prompting import origin_of, prompt
from remnant_core.derive.llm.quotes import find_quote
from remnant_core.derive.llm.vocabulary import DOMAINS, EMOTIONS, INTENTS, NO_EMOTION
from remnant_core.episodes.model import Episode, Parse
from remnant_core.facts.model import Origin
from remnant_core.models.llm import Llm
from remnant_core.models.llm_reply import TooLong, Unreadable
from remnant_core.models.llm_usage import Usage, metered
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job

_MOST_MESSAGES = 6
_MOST_ENTITIES = 32
_LONGEST_NAME = 80


class LlmParser:
    batch_size = 8

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._llm = Llm(settings)
        self._room = settings.llm_prompt_chars

    async def parse(self, job: Job, episodes: Sequence[Episode]) -> dict[UUID, tuple[Parse, Origin]]:
        """The rules parse what must not go to a model, and what the model's answer leaves out."""
        readable = [episode for episode in episodes if episode.extract and spoken(episode)]
        async with metered(self._database, job, self._llm.model) as usage:
            said = await self._ask(readable, self._room // len(readable), usage) if readable else {}
        origin = origin_of(self._llm.model)
        return {
            e.episode_id: (said[e.episode_id], origin) if e.episode_id in said else (rules.parse(e), rules.ORIGIN)
            for e in episodes
        }

    async def _ask(self, episodes: Sequence[Episode], room_each: int, usage: Usage) -> dict[UUID, Parse]:
        shown = {f"e{number}": episode for number, episode in enumerate(episodes, 1)}
        messages = {label: _messages(episode, room_each) for label, episode in shown.items()}
        question = prompt("parse", episodes=[{"id": label, "messages": said} for label, said in messages.items()])
        try:
            answer = await self._llm.ask(question, usage)
        except TooLong:
            if not (middle := len(episodes) // 2):
                raise
            first = await self._ask(episodes[:middle], room_each, usage)
            return first | await self._ask(episodes[middle:], room_each, usage)
        parses = {
            shown[said.id].episode_id: _checked(said, "\n".join(message["text"] for message in messages[said.id]))
            for said in read_items(answer, "episodes", SaidParse, usage)
            if said.id in shown
        }
        if not parses:
            raise Unreadable("The LLM's reply labels none of the episodes. If that lasts, try another model.")
        usage.rejected += len(shown) - len(parses)
        return parses


def _messages(episode: Episode, room: int) -> list[dict[str, Any]]:
    parts = spoken(episode)[-_MOST_MESSAGES:]
    each = room // len(parts)
    return [{"role": p.role, "text": episode.raw_content[p.start : min(p.end, p.start + each)]} for p in parts]


def _checked(said: SaidParse, text: str) -> Parse:
    """Labels from fixed lists, and names from the episode itself: nothing of another episode can get in."""
    names = [name for name in said.entities[:_MOST_ENTITIES] if len(name) <= _LONGEST_NAME]
    intent, domain, emotion = (label.strip().lower() for label in (said.intent, said.domain, said.emotion))
    return Parse(
        intent=intent if intent in INTENTS else "statement",
        entities=tuple(dict.fromkeys(name.strip() for name in names if find_quote(name, text))),
        domain=domain if domain in DOMAINS else "general",
        emotion=emotion if emotion in EMOTIONS and emotion != NO_EMOTION else "",
        importance=share(said.importance),
    )
