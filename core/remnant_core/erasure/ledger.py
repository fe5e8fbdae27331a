"""What a restore would undo: erasures, and revocations of keys. The ledger holds random ids and times, and no name."""

import codecs
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

import msgspec

from remnant_core.auth.tenant import Tenant
from remnant_core.erasure.erase import erase
from remnant_core.erasure.reach import Seeds
from remnant_core.errors import Invalid
from remnant_core.log.events import EventData
from remnant_core.postgres.database import Connection, Database
from remnant_core.postgres.queries import load_queries

_SQL = load_queries(__file__)
_BEFORE_ALL = datetime(1970, 1, 1, tzinfo=UTC)


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    at: datetime
    erased: tuple[UUID, ...] = ()  # these two as in a tombstone
    sealed: tuple[UUID, ...] = ()
    revoked: tuple[str, ...] = ()  # ids of keys


class Applied(msgspec.Struct):
    episodes: int = 0
    facts: int = 0
    keys: int = 0


async def list_entries(database: Database, since: datetime | None) -> AsyncIterator[Entry]:
    since = since or _BEFORE_ALL
    async with database.snapshot() as connection:
        after = (since, UUID(int=0))
        while rows := await connection.fetch(_SQL["tombstones"], *after):
            for at, event_id, text in rows:
                data, after = msgspec.json.decode(text, type=EventData), (at, event_id)
                if data.erased or data.sealed:
                    yield Entry(at, data.erased, data.sealed)
        for at, key_id in await connection.fetch(_SQL["revocations"], since):
            yield Entry(at, revoked=(key_id,))


def read_entries(lines: Iterable[bytes], name: str) -> list[Entry]:
    entries = []
    for number, line in enumerate(lines, 1):
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                entries.append(msgspec.json.decode(text, type=Entry))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise Invalid(f"Line {number} of {name} is no ledger entry ({error}). Nothing was applied.") from error
    return entries


async def apply_entries(database: Database, entries: list[Entry]) -> Applied:
    """In any order, and any number of times."""
    applied = Applied(keys=await database.fetchval(_SQL["revoke"], [key for entry in entries for key in entry.revoked]))
    erased, sealed = {i for entry in entries for i in entry.erased}, {i for entry in entries for i in entry.sealed}
    for tenant_id, salt, to_erase, to_seal in await database.fetch(_SQL["outstanding"], list(erased), list(sealed)):
        # The ledger does not say whether an agent was erased itself, so no agent's name is kept for its own sake.
        seeds = Seeds(events=to_erase, sealed=to_seal, keep_agents=False)
        receipt = await erase(database, Tenant(tenant_id, salt), partial(_given, seeds))
        applied.episodes += receipt.episodes
        applied.facts += receipt.semantic_memories
    return applied


async def _given(seeds: Seeds, _connection: Connection) -> Seeds:
    return seeds
