"""`client.dead_letters`: the events that a stage has given up on."""

from collections.abc import Sequence
from typing import Unpack

from remnant._calls import Call, given
from remnant._operations import Operations, Transport, operation
from remnant.types import DeadLetterFilters, DeadLetterPage, Retried


class DeadLetters(Operations[Transport]):
    @operation
    def list(
        self, *, limit: int | None = None, offset: int | None = None, **filters: Unpack[DeadLetterFilters]
    ) -> Call[DeadLetterPage]:
        """One page of what `status` counts as `failed`, oldest failure first."""
        return Call("GET", "/dead-letters", DeadLetterPage, params={**filters, "limit": limit, "offset": offset})

    @operation
    def retry(self, event_ids: Sequence[str] | None = None, **filters: Unpack[DeadLetterFilters]) -> Call[Retried]:
        """Have them tried again now: all, or those named. They are `pending` until that is done."""
        return Call("POST", "/dead-letters/retry", Retried, given({"event_ids": event_ids, **filters}), idempotent=True)
