"""Import some lines of an export in one transaction. What is there, or was erased, is passed over."""

from collections.abc import Sequence
from uuid import UUID

import asyncpg

from remnant_core import limits
from remnant_core.auth.caller import Caller
from remnant_core.auth.tenant import Tenant
from remnant_core.errors import Forbidden, Invalid, TooLarge
from remnant_core.log.append import appending
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.transfer.arrivals import Arrivals, find_dependents, own_stream
from remnant_core.transfer.export import check_not_rebuilding
from remnant_core.transfer.holds import release
from remnant_core.transfer.ids import claim_ids, ids_in, with_ids
from remnant_core.transfer.lines import End, ErasedIds, Header
from remnant_core.transfer.records import Line, Record, filed_in, read_line
from remnant_core.transfer.standing import Standing
from remnant_core.transfer.tally import Tally

SQL = load_queries(__file__)
MOST_LINES = 2000
_MISFITS = (asyncpg.IntegrityConstraintViolationError, asyncpg.DataError, asyncpg.ProgramLimitExceededError)


def check_importer(caller: Caller) -> None:
    if caller.agent_id is not None or caller.user_id is not None:
        raise Forbidden("An import needs an admin key that is bound to no agent or user.")


async def restore(database: Database, caller: Caller, body: bytes) -> Tally:
    """The body begins with the export's header, and goes on where the one before it stopped."""
    check_importer(caller)
    tenant, given = caller.tenant, _read(body)
    ids = set(ids_in(given))
    if len(ids) > limits.JSON_VALUES:
        raise TooLarge(f"These lines name more than {limits.JSON_VALUES} ids. Send fewer at a time.")
    await check_not_rebuilding(database, caller)
    given = with_ids(given, await claim_ids(database, tenant, ids))
    if erased := sorted({key for line in given if isinstance(line, ErasedIds) for key in line.ids}):
        await database.execute(SQL["bar"], tenant.id, erased)
    records = [filed_in(tenant, line) for line in given if isinstance(line, Record)]
    try:
        tally = await _append(database, tenant, records) if records else Tally()
    except _MISFITS as error:
        raise Invalid(
            f"These lines contradict each other or the log ({type(error).__name__}), and none was imported."
        ) from error
    if any(isinstance(line, End) for line in given):
        await release(database, tenant)
    return tally


def _read(body: bytes) -> list[Line]:
    texts = body.removeprefix(b"\xef\xbb\xbf").rstrip().split(b"\n", MOST_LINES)
    if len(texts) > MOST_LINES:
        raise TooLarge(
            f"The body has more than {MOST_LINES} lines. `remnant import` sends a file of any size in parts."
        )
    given = []
    for number, text in enumerate(texts, 1):
        try:
            given += [read_line(text)] if text.strip() else []
        except (Invalid, TooLarge) as error:
            raise type(error)(f"Line {number}: {error} Nothing was imported.") from None
    if not given or not isinstance(given[0], Header):
        raise Invalid(
            "The body must begin with the first line of a Remnant export. `remnant import` reads other files."
        )
    return given


async def _append(database: Database, tenant: Tenant, records: Sequence[Record]) -> Tally:
    # As in an erasure, only reading tells which streams to lock, and only the locks make the reading sure.
    streams: set[UUID] = {stream_id for record in records if (stream_id := own_stream(tenant, record))}
    while True:
        async with appending(database, tenant, streams) as appender:
            standing = await Standing.load(appender.connection, records)
            new = [record for record in records if standing.known[record.id].stream_id is None]
            dependents = await find_dependents(appender.connection, new)
            needed = standing.streams | {dependent.stream_id for dependent in dependents}
            if appender.holds(needed):
                return await Arrivals(appender, standing, dependents).take(records)
        streams |= needed
