"""Import episodes and facts that come from elsewhere: ordinary writes, but a key that was seen is passed over.

The batch routes refuse a key that was erased, or that came with another body. Neither may stop an import.
"""

from collections.abc import Sequence
from typing import Annotated, TypeVar
from uuid import UUID

from msgspec import Meta

from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.episodes.requests import NewEpisode
from remnant_core.episodes.write import write_episodes
from remnant_core.errors import BatchRefused, Invalid, each
from remnant_core.facts.requests import FactBatch, NewFact
from remnant_core.facts.write import write_facts
from remnant_core.fields import Request
from remnant_core.log.repeats import load_seen, repeat_key
from remnant_core.postgres.database import Database
from remnant_core.transfer.restore import check_importer
from remnant_core.transfer.tally import Tally

Write = TypeVar("Write", NewEpisode, NewFact)
_BATCH = Meta(max_length=limits.BATCH_ITEMS)


class Additions(Request, kw_only=True, frozen=True):
    episodes: Annotated[list[NewEpisode], _BATCH] = []
    memories: Annotated[list[NewFact], _BATCH] = []


async def add_unseen(database: Database, caller: Caller, additions: Additions) -> Tally:
    """All or none."""
    check_importer(caller)
    if additions.episodes and additions.memories:
        raise Invalid("Give either episodes or memories, and not both.")
    tally = Tally()
    episodes = await _unseen(database, caller, additions.episodes, "episode key", tally)
    facts = await _unseen(database, caller, additions.memories, "fact key", tally)
    try:
        if episodes:
            await write_episodes(database, caller, list(episodes.values()))
        if facts:
            await write_facts(database, caller, FactBatch(memories=list(facts.values())))
    except BatchRefused as refusal:
        places = list(episodes or facts)
        raise BatchRefused({places[index]: error for index, error in refusal.failures.items()}) from None
    tally.episodes, tally.facts = len(episodes), len(facts)
    return tally


async def _unseen(
    database: Database, caller: Caller, writes: Sequence[Write], kind: str, tally: Tally
) -> dict[int, Write]:
    """By their places in the request. The others are counted."""

    def key_of(write: Write) -> UUID:
        if write.idempotency_key is None:
            raise Invalid("The field idempotency_key is required, so that the import can be run again.")
        stream_id = caller.tenant.stream_id(caller.address(write), write.scope)
        return repeat_key(caller.tenant, stream_id, kind, write.idempotency_key)

    keys = each(writes, key_of)
    erased = await load_seen(database, keys)
    unseen = {}
    for index, (key, write) in enumerate(zip(keys, writes, strict=True)):
        if key not in erased:
            unseen[index], erased[key] = write, False
        elif erased[key]:
            tally.erased += 1
        else:
            tally.already_there += 1
    return unseen
