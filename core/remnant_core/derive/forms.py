"""Parsing and consolidation each have two forms: rules, and an LLM."""

from collections.abc import Mapping, Sequence
from typing import Protocol
from uuid import UUID

from msgspec import Struct

from remnant_core.derive.intake import Owner
from remnant_core.derive.proposals import Proposals
from remnant_core.episodes.model import Episode, Parse
from remnant_core.facts.model import Fact, Origin
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job


class Derived(Struct, frozen=True):
    proposals: Proposals
    sources: Mapping[UUID, Episode | Fact]  # all that the proposals quote or derive from


def joined(parts: Sequence[Proposals]) -> Proposals:
    return Proposals(
        tuple(fact for part in parts for fact in part.facts),
        tuple(retraction for part in parts for retraction in part.retractions),
    )


class Parser(Protocol):
    @property
    def batch_size(self) -> int:
        """The most episodes that `parse` takes at once."""

    async def parse(self, job: Job, episodes: Sequence[Episode]) -> dict[UUID, tuple[Parse, Origin]]:
        """A parse of each. They have one owner."""


class Consolidator(Protocol):
    @property
    def batch_size(self) -> int: ...

    async def plan(self, owner: Owner, ids: Sequence[UUID]) -> list[list[UUID]]:
        """Divide one owner's episodes into the groups that are read, and committed, together."""

    async def derive(self, job: Job, owner: Owner, episodes: Sequence[Episode]) -> Derived: ...

    async def plan_summaries(self, job: Job, changed: Sequence[UUID]) -> list[list[UUID]]:
        """Clusters of facts, around those that changed, from which a higher-level fact might come."""

    async def summarise(self, job: Job, fact_ids: Sequence[UUID]) -> Derived: ...


# The imports are late so that `openai`, which is slow to load, is loaded only where a model is named.
def open_parser(database: Database, settings: Settings) -> Parser:
    if settings.llm_model is None:
        from remnant_core.derive.rule_form import RuleParser

        return RuleParser()
    from remnant_core.derive.llm.parsing import LlmParser

    return LlmParser(database, settings)


def open_consolidator(database: Database, settings: Settings) -> Consolidator:
    if settings.llm_model is None:
        from remnant_core.derive.rule_form import RuleConsolidator

        return RuleConsolidator(database, settings)
    from remnant_core.derive.llm.consolidating import LlmConsolidator

    return LlmConsolidator(database, settings)
