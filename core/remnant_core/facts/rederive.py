"""Derive a stream's facts afresh, under today's model or rules."""

from collections import defaultdict
from uuid import UUID

from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.marks import add_reopened
from remnant_core.facts.book import FactBook
from remnant_core.facts.statements import Filed, Withdrawal, of_kind
from remnant_core.log.append import appending
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.work.checkpoints import fence, request_consolidation
from remnant_core.work.stages import StageName

SQL = load_queries(__file__)


async def derive_afresh(database: Database, tenant: Tenant, stream_id: UUID) -> None:
    """What workers derived is withdrawn, not deleted: `known_at` still shows it. Facts that callers wrote stay.

    Sealed episodes are left as they are, since reading them again could bring an erased fact back.
    """
    async with appending(database, tenant, [stream_id]) as appender:
        connection, book = appender.connection, FactBook(appender)
        await fence(connection, stream_id, StageName.CONSOLIDATE)
        derived = defaultdict[UUID, set[UUID]](set)
        for slot_id, event_id in await connection.fetch(SQL["derived"], stream_id):
            derived[slot_id].add(event_id)
        await book.open(derived)
        for slot_id, ids in derived.items():
            before, statements = book.slot(slot_id), book.statements(slot_id)
            ids -= {key for earlier in of_kind(statements, Withdrawal) for key in earlier.body.statements}
            # One for each writer, so that erasing a writer takes only the withdrawal of its own statements.
            by_writer = defaultdict[Filed, list[UUID]](list)
            for statement in statements:
                if statement.id in ids:
                    by_writer[statement.body.filed].append(statement.id)
            for filed, withdrawn in by_writer.items():
                book.add(Withdrawal(filed, tuple(withdrawn)))
            book.keep_ids(before, slot_id)
        await book.save()
        await add_reopened(appender, stream_id, await connection.fetchval(SQL["episodes"], stream_id))
        await appender.save()
        await request_consolidation(connection, [stream_id])
