"""The stages, and the events that each one reads."""

from enum import StrEnum

from remnant_core.log.events import FACT_EVENTS, EventType


class StageName(StrEnum):
    PARSE = "parse"
    EMBED = "embed"
    LINK = "link"
    CONSOLIDATE = "consolidate"


_CHANGES = FACT_EVENTS | {EventType.EPISODE_WRITTEN, EventType.ERASED}

READS: dict[StageName, frozenset[EventType]] = {
    StageName.PARSE: frozenset({EventType.EPISODE_WRITTEN}),
    StageName.EMBED: _CHANGES,
    StageName.LINK: _CHANGES | {EventType.EPISODE_PARSED, EventType.EPISODES_CONSOLIDATED, EventType.EPISODES_REOPENED},
    StageName.CONSOLIDATE: _CHANGES | {EventType.EPISODES_REOPENED},
}
