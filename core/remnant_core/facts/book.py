"""The slots that one transaction works on: add statements, see their effect, and save it all together."""

from collections.abc import Iterable, Set
from uuid import UUID

from msgspec.structs import replace

from remnant_core.facts.fold import Slot, fold
from remnant_core.facts.projection import History, find_changes, load_histories, project_slots, project_statements
from remnant_core.facts.statements import EVENT_TYPES, Body, KeptId, Statement
from remnant_core.log.append import Appender
from remnant_core.log.events import Event, EventData


class FactBook:
    def __init__(self, appender: Appender) -> None:
        self.appender = appender
        self._histories: dict[UUID, History] = {}
        self._folded: dict[UUID, Slot] = {}
        self._new: list[Statement[Body]] = []
        self._last: dict[UUID, Event] = {}

    async def open(self, slot_ids: Iterable[UUID]) -> None:
        """The appender must hold the slots' streams."""
        self._histories |= await load_histories(self.appender.connection, set(slot_ids) - self._histories.keys())

    def slot(self, slot_id: UUID) -> Slot:
        if slot_id not in self._folded:
            history = self._histories[slot_id]
            self._folded[slot_id] = fold(history.statements, history.gone)
        return self._folded[slot_id]

    def statements(self, slot_id: UUID) -> list[Statement[Body]]:
        return self._histories[slot_id].statements

    def add(self, body: Body, event_id: UUID | None = None) -> Event:
        event = self.appender.add(self._stream_of(body), EVENT_TYPES[type(body)], EventData(), body, event_id=event_id)
        self.enter(event, body)
        return event

    def enter(self, event: Event, body: Body, gone: Iterable[UUID] = ()) -> None:
        """Take in a statement that the appender has. `gone` is what it refers to that this log lacks."""
        history = self._histories[body.filed.slot_id]
        recorded_at = event.as_first_recorded().recorded_at
        statement: Statement[Body] = Statement(event.event_id, event.position, recorded_at, body)
        history.statements.append(statement)
        history.gone.update(gone)
        self._folded.pop(body.filed.slot_id, None)
        self._new.append(statement)
        self._last[event.stream_id] = event

    def arrived(self, ids: Set[UUID]) -> None:
        """These events have come after statements that refer to them, as they may in an import."""
        for slot_id, history in self._histories.items():
            if not history.gone.isdisjoint(ids):
                history.gone.difference_update(ids)
                self._folded.pop(slot_id, None)

    def keep_ids(self, before: Slot, slot_id: UUID, aliases: Set[UUID] = frozenset()) -> None:
        """After statements have gone from a slot, each fact with evidence left keeps its id, and these aliases."""
        after = self.slot(slot_id)
        for old_id, fact_id in before.fact_of.items():
            if old_id not in after.fact_of and (old_id == fact_id or old_id in aliases):
                folded = before.facts[fact_id]
                if carrier := next((a for a in folded.assertions if a.id in after.fact_of), None):
                    # The oldest id names a fact, so an alias must not pass for older than it is.
                    given_at = (
                        folded.fact.created_at
                        if old_id == fact_id
                        else self.appender.now(self._stream_of(carrier.body))
                    )
                    self.add(KeptId(carrier.body.filed, old_id, carrier.id, given_at))
                    self.revive(old_id, self._stream_of(carrier.body))

    def revive(self, fact_id: UUID, stream_id: UUID) -> None:
        """Slots that were opened before an id was kept took it for gone."""
        for slot_id, history in self._histories.items():
            if fact_id in history.gone and self._stream_of(history.statements[0].body) == stream_id:
                history.gone.discard(fact_id)
                self._folded.pop(slot_id, None)

    def _stream_of(self, body: Body) -> UUID:
        return self.appender.tenant.stream_id(body.filed.address, body.filed.scope)

    def announce_on(self, event: Event) -> None:
        """Have this event, not a statement's, tell the stages which of its stream's facts changed."""
        self._last[event.stream_id] = event

    async def save(self) -> None:
        if not self._histories:
            return
        connection, tenant = self.appender.connection, self.appender.tenant
        slots = {slot_id: self.slot(slot_id) for slot_id in self._histories}
        changes = await find_changes(connection, tenant, slots)
        for stream_id, changed in changes.by_stream.items():
            if event := self._last.get(stream_id):
                event.data = replace(event.data, items=tuple(dict.fromkeys((*event.items, *changed))))
        # A repeat may change no row and still give its fact a new source or alias.
        for statement in self._new:
            event = self._last[self._stream_of(statement.body)]
            fact_id = slots[statement.body.filed.slot_id].fact_of.get(statement.id)
            if fact_id is not None and fact_id not in event.items:
                event.data = replace(event.data, items=(*event.items, fact_id))
        await self.appender.save()
        await project_statements(connection, tenant, self._new)
        await project_slots(connection, tenant, self._histories, slots, changes)
        self._new, self._last = [], {}
