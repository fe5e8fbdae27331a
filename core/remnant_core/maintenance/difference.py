"""One thing that is not as the log says."""

from uuid import UUID

from msgspec import Struct


class Difference(Struct, frozen=True):
    """It is printed, so it holds ids and column names and never what they hold."""

    part: str  # log, tables, vectors or graph
    stream_id: UUID | None
    what: str

    def __str__(self) -> str:
        return f"{self.part}: {self.what}" + (f" (stream {self.stream_id})" if self.stream_id else "")
