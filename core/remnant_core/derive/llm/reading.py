"""Have the model read a cluster of episodes beside the related facts. It needs no store."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from remnant_core.derive.forms import joined
from remnant_core.derive.llm.excerpts import Excerpt, context_of, excerpts_of, halves, pages
from remnant_core.derive.llm.prompting import origin_of, prompt
from remnant_core.derive.llm.verdicts import Judge
from remnant_core.derive.proposals import Proposals
from remnant_core.episodes.model import Episode
from remnant_core.facts.model import Fact
from remnant_core.models.llm import Llm
from remnant_core.models.llm_reply import TooLong
from remnant_core.models.llm_usage import Usage

MOST_HALVINGS = 3
_MOST_CONTEXT = 8


class Reading:
    def __init__(
        self, llm: Llm, usage: Usage, known: Sequence[Fact], earlier: Mapping[UUID, Sequence[Episode]]
    ) -> None:
        self._llm = llm
        self._usage = usage
        self._known = {f"f{number}": fact for number, fact in enumerate(known, 1)}
        self._earlier = earlier

    async def read(self, episodes: Sequence[Episode], room: int) -> Proposals:
        """All that the episodes hold, or an error: never a part. `room` is the characters of text to a call."""
        excerpts = [excerpt for episode in episodes for excerpt in excerpts_of(episode, room)]
        return joined([await self._read_page(page, MOST_HALVINGS) for page in pages(excerpts, room)])

    async def _read_page(self, page: Sequence[Excerpt], halvings: int) -> Proposals:
        shown = {f"m{number}": excerpt for number, excerpt in enumerate(self._with_context(page), 1)}
        question = prompt(
            "facts",
            known_facts=[_known_fact(label, fact) for label, fact in self._known.items()],
            messages=[_message(label, excerpt) for label, excerpt in shown.items()],
        )
        try:
            answer = await self._llm.ask(question, self._usage)
        except TooLong:
            if not halvings or not (smaller := halves(page)):
                raise
            return joined([await self._read_page(half, halvings - 1) for half in smaller])
        judge = Judge(shown, self._known, origin_of(self._llm.model), self._usage)
        return await asyncio.to_thread(judge.judge, answer)

    def _with_context(self, page: Sequence[Excerpt]) -> list[Excerpt]:
        """In the order of their conversations, each episode after the turns that it may answer."""
        read = dict.fromkeys(excerpt.episode.episode_id for excerpt in page)
        before = {e.episode_id: e for key in read for e in self._earlier.get(key, ()) if e.episode_id not in read}
        context = [excerpt for episode in before.values() for excerpt in context_of(episode)][-_MOST_CONTEXT:]
        return sorted([*context, *page], key=lambda e: (e.episode.occurred_at, e.episode.position, e.start))


def _message(label: str, excerpt: Excerpt) -> dict[str, Any]:
    at = excerpt.episode.occurred_at
    return {
        "id": label,
        "context": excerpt.context,
        "at": f"{at:%A} {at.date()} {at:%H:%M}",  # the speaker's own clock, by which "today" is meant
        "role": excerpt.part.role,
        "speaker": excerpt.speaker,
        "text": excerpt.text,
    }


def _known_fact(label: str, fact: Fact) -> dict[str, Any]:
    return {"id": label, "fact": fact.fact, "subject": fact.subject, "predicate": fact.predicate, "object": fact.object}
