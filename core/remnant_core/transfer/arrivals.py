"""Append imported records to their streams, and project them as a replay would."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.agents.describe import Described, agent_stream, project_described
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.payloads import Parsed, Written
from remnant_core.episodes.projection import project_marks, project_parsed, project_written
from remnant_core.facts.book import FactBook
from remnant_core.facts.projection import provenance
from remnant_core.facts.statements import Assertion, Body, KeptId
from remnant_core.log.append import Appender
from remnant_core.log.events import Event, EventData, EventType
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries
from remnant_core.transfer.holds import hold
from remnant_core.transfer.lines import Marked
from remnant_core.transfer.records import Record
from remnant_core.transfer.standing import Standing
from remnant_core.transfer.tally import Tally

SQL = load_queries(__file__)
Payload = TypeVar("Payload", bound=Struct)


class Dependent(NamedTuple):
    """A fact or an episode that came first, and refers to something that comes now."""

    target_id: UUID
    item_id: UUID | None
    stream_id: UUID
    slot_id: UUID | None


def own_stream(tenant: Tenant, record: Record) -> UUID | None:
    """None for a parse or a mark, which goes where its episodes are."""
    payload = record.payload
    if isinstance(payload, Described):
        return agent_stream(tenant, payload.agent_id)
    if isinstance(payload, Written):
        return tenant.stream_id(payload.address, payload.scope)
    return tenant.stream_id(payload.filed.address, payload.filed.scope) if isinstance(payload, Body) else None


def _brings(record: Record) -> UUID:
    return record.payload.fact_id if isinstance(record.payload, KeptId) else record.id


async def find_dependents(connection: Connection, records: Sequence[Record]) -> list[Dependent]:
    ids = [_brings(record) for record in records if isinstance(record.payload, Written | Assertion | KeptId)]
    return [Dependent(*row) for row in await connection.fetch(SQL["dependents"], ids)]


class Arrivals:
    """The appender holds the streams of the records, of all that they name, and of the dependents."""

    def __init__(self, appender: Appender, standing: Standing, dependents: Sequence[Dependent]) -> None:
        self._appender, self._connection, self._tenant = appender, appender.connection, appender.tenant
        self._standing, self._known = standing, standing.known
        self._dependents = defaultdict[UUID, list[Dependent]](list)
        for dependent in dependents:
            self._dependents[dependent.target_id].append(dependent)
        self._added: list[tuple[Event, Record]] = []

    async def take(self, records: Sequence[Record]) -> Tally:
        withheld = self._standing.withhold([record for record in records if self._known[record.id].stream_id is None])
        await self._connection.execute(SQL["withhold"], sorted(withheld))
        tally = Tally()
        for record in records:
            known, counts = self._known[record.id], isinstance(record.payload, Written | Assertion)
            if known.lost:
                tally.erased += counts
            elif known.stream_id is not None:
                tally.already_there += counts
            elif not await self._is_outdated(record):
                self._add(record)
                tally.episodes += isinstance(record.payload, Written)
                tally.facts += isinstance(record.payload, Assertion)
        if self._added:
            await self._project()
        return tally

    async def _is_outdated(self, record: Record) -> bool:
        """An agent's last description is the one that counts, so an older one must not follow it."""
        if not isinstance(agent := record.payload, Described):
            return False
        return bool(await self._connection.fetchval(SQL["newer"], self._tenant.id, agent.agent_id, record.recorded_at))

    def _add(self, record: Record) -> None:
        payload: Struct | None = record.payload
        stream_id, data = own_stream(self._tenant, record), EventData()
        if isinstance(payload, Parsed):
            episode = self._known[payload.episode_id]
            if not episode.is_episode or episode.parsed:
                return
            stream_id, data, episode.parsed = episode.stream_id, EventData(items=(payload.episode_id,)), True
        elif isinstance(payload, Marked):
            episodes = [key for key in payload.episodes if self._known[key].is_episode]
            stream_id = self._known[episodes[0]].stream_id if episodes else None
            own = tuple(key for key in episodes if self._known[key].stream_id == stream_id)
            data = EventData(sealed=own) if record.type is EventType.ERASED else EventData(own, payload.facts)
            payload = None
        elif isinstance(payload, Written):
            data = EventData(items=(record.id,))
        if stream_id is None:
            return
        # The stages look at an event's items again, and these have just gained a link.
        if waiting := [item for dependent in self._dependents.get(_brings(record), ()) if (item := dependent.item_id)]:
            data = replace(data, items=tuple(dict.fromkeys((*data.items, *waiting))))
        event = self._appender.add_imported(stream_id, record.type, data, payload, record.id, record.recorded_at)
        self._added.append((event, record))
        known = self._known[record.id]
        known.stream_id, known.readable, known.is_episode = stream_id, payload is not None, isinstance(payload, Written)

    async def _project(self) -> None:
        connection, tenant = self._connection, self._tenant
        await (await self._book()).save()
        await self._appender.save()
        await project_described(connection, tenant, self._of(Described))
        await project_written(connection, tenant, self._of(Written))
        await project_parsed(connection, tenant, self._of(Parsed))
        marks = [event for event, _ in self._of(Marked)]
        for event in marks:
            await project_marks(connection, event)
        if cited := [(fact, episode) for event in marks for fact in event.data.facts for episode in event.items]:
            await connection.execute(SQL["await"], *zip(*cited, strict=True))
        await connection.execute(SQL["arrived"], [_brings(record) for _, record in self._added])
        if uses := [
            (r.id, r.retrieval_count) for _, r in self._added if r.retrieval_count and self._known[r.id].is_episode
        ]:
            await connection.execute(SQL["uses"], *zip(*uses, strict=True))
        await hold(self._appender, {event.stream_id for event, _ in self._added})

    async def _book(self) -> FactBook:
        book = FactBook(self._appender)
        statements = [(event, record.payload) for event, record in self._added if isinstance(record.payload, Body)]
        waiting = [d.slot_id for _, record in self._added for d in self._dependents.get(_brings(record), ())]
        await book.open([*(body.filed.slot_id for _, body in statements), *filter(None, waiting)])
        for event, body in statements:
            targets = ((target, self._known[target]) for _, target in provenance(body))
            book.enter(event, body, (key for key, k in targets if not k.readable and event.stream_id not in k.kept_in))
        book.arrived({record.id for _, record in self._added if self._known[record.id].readable})
        for event, body in statements:
            if isinstance(body, KeptId):
                book.revive(body.fact_id, event.stream_id)
        return book

    def _of(self, kind: type[Payload]) -> list[tuple[Event, Payload]]:
        return [(event.as_first_recorded(), r.payload) for event, r in self._added if isinstance(r.payload, kind)]
