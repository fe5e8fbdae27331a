"""The stages, and the events that each one reads."""

from enum import StrEnum

from remnant_core.errors import Misconfigured
from remnant_core.log.events import FACT_EVENTS, EventType


class StageName(StrEnum):
    PARSE = "parse"
    EMBED = "embed"
    LINK = "link"
    CONSOLIDATE = "consolidate"


def chosen_stages(names: str | None) -> list[StageName]:
    """The stages of a list such as "embed, link". With no list, all."""
    if names is None:
        return list(StageName)
    chosen = set(names.lower().replace(",", " ").split())
    if not chosen or chosen - set(StageName):
        raise Misconfigured(
            f"--stages and REMNANT_WORKER_STAGES take one or more of {','.join(StageName)}, and not '{names}'."
        )
    return [stage for stage in StageName if stage in chosen]


_CHANGES = FACT_EVENTS | {EventType.EPISODE_WRITTEN, EventType.ERASED}

READS: dict[StageName, frozenset[EventType]] = {
    StageName.PARSE: frozenset({EventType.EPISODE_WRITTEN}),
    StageName.EMBED: _CHANGES,
    StageName.LINK: _CHANGES | {EventType.EPISODE_PARSED, EventType.EPISODES_CONSOLIDATED, EventType.EPISODES_REOPENED},
    StageName.CONSOLIDATE: _CHANGES | {EventType.EPISODES_REOPENED},
}
