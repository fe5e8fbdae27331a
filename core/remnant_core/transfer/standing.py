"""What this log knows of the ids that some records name, and so which of the records may come in."""

from collections.abc import Sequence
from typing import Self
from uuid import UUID

from msgspec import Struct

from remnant_core.episodes.payloads import Parsed
from remnant_core.facts.model import Authority
from remnant_core.facts.projection import provenance
from remnant_core.facts.statements import Assertion, Body, Retraction
from remnant_core.postgres.database import Connection
from remnant_core.postgres.queries import load_queries
from remnant_core.transfer.ids import ids_in
from remnant_core.transfer.records import Record

SQL = load_queries(__file__)


class Known(Struct):
    stream_id: UUID | None  # set if the log has the event
    readable: bool  # it has its payload
    lost: bool  # its payload was erased here, or it was kept out of an import
    barred: bool  # an export listed it as erased
    is_episode: bool
    parsed: bool
    sealed: bool
    kept_in: list[UUID]  # streams in which a fact goes by this id, though the assertion is gone


class Standing(Struct, frozen=True):
    known: dict[UUID, Known]

    @classmethod
    async def load(cls, connection: Connection, records: Sequence[Record]) -> Self:
        rows = await connection.fetch(SQL["known"], list(set(ids_in(records))))
        return cls({key: Known(*rest) for key, *rest in rows})

    @property
    def streams(self) -> set[UUID]:
        return {known.stream_id for known in self.known.values() if known.stream_id is not None}

    def withhold(self, records: Sequence[Record]) -> set[UUID]:
        """Of records that the log lacks, the ids of those that were erased, or rest on something that was."""
        withheld: set[UUID] = set()
        while fresh := {r.id for r in records if r.id not in withheld and self._is_erased(r)}:
            withheld |= fresh
            for key in fresh:
                self.known[key].lost = True
        return withheld

    def _is_erased(self, record: Record) -> bool:
        payload = record.payload
        if self.known[record.id].barred:
            return True
        if isinstance(payload, Parsed):
            return self.known[payload.episode_id].lost
        return isinstance(payload, Body) and self._has_lost_support(payload)

    def _has_lost_support(self, body: Body) -> bool:
        """The rules of the query `resting` in erasure/reach.sql, had the statement been here at the time."""
        links = [(kind, self.known[target]) for kind, target in provenance(body)]

        def lost(*kinds: str) -> list[bool]:
            return [
                known.lost and (kind in ("needs", "source", "ends") or not known.kept_in)
                for kind, known in links
                if kind in kinds
            ]

        if isinstance(body, Assertion | Retraction) and body.authority is Authority.DERIVED:
            sealed = any(known.sealed for kind, known in links if kind == "source")
            if sealed or any(lost("source", "derives", "merges")):
                return True
        return any(lost("needs", "about")) or any(
            group and all(group) for group in (lost("ends"), lost("source", "derives"))
        )
