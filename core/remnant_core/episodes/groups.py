"""Group commit: on a busy process, a tenant's single writes that arrive together share one transaction.

Each is still answered only after its commit, and is refused or repeated by itself.
"""

import asyncio
from contextlib import suppress
from uuid import UUID

import asyncpg
from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.drafts import Draft, draft_episode
from remnant_core.episodes.requests import NewEpisode
from remnant_core.episodes.write import Answer, Receipt, write_episodes, write_side_by_side
from remnant_core.errors import Contended, RemnantError
from remnant_core.monitoring.tracing import trace_headers
from remnant_core.postgres.database import Database

_BUSY = 4  # writes under way. With fewer, waiting for company would only add to the latency
_GATHER_SECONDS = 0.003
_LARGEST = 100


class _Group(Struct):
    drafts: list[Draft]
    answers: asyncio.Task[list[Answer]]


class GroupedWrites:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._under_way = 0
        self._gathering: dict[UUID, _Group] = {}

    async def write(self, caller: Caller, request: NewEpisode) -> tuple[Receipt, bool]:
        """Also says whether it was new, and not a repeat."""
        self._under_way += 1
        try:
            # A traced write is alone so that its jobs join its own trace, and `memories_used` locks other streams.
            if self._under_way > _BUSY and not request.memories_used and not trace_headers():
                draft = draft_episode(caller, request)
                # If the tenant's group finds its stream taken, it waits for that with the stream's other writes.
                for company in (caller.tenant.id, draft.stream_id):
                    if answer := await self._join(company, caller.tenant, draft):
                        return answer
            (receipt,), new = await write_episodes(self._database, caller, [request])
            return receipt, new
        finally:
            self._under_way -= 1

    async def _join(self, company: UUID, tenant: Tenant, draft: Draft) -> tuple[Receipt, bool] | None:
        """None if nothing was written."""
        group = self._gathering.get(company)
        if group is None or len(group.drafts) == _LARGEST:
            drafts: list[Draft] = []
            task = asyncio.create_task(self._commit(company, tenant, drafts))
            group = self._gathering[company] = _Group(drafts, task)
        place = len(group.drafts)
        group.drafts.append(draft)
        # One caller's hanging up must not cancel the others' writes.
        answer = (await asyncio.shield(group.answers))[place]
        if isinstance(answer, RemnantError):
            raise answer
        return answer

    async def _commit(self, company: UUID, tenant: Tenant, drafts: list[Draft]) -> list[Answer]:
        await asyncio.sleep(_GATHER_SECONDS)
        if (group := self._gathering.get(company)) and group.drafts is drafts:
            del self._gathering[company]
        if len(drafts) > 1:
            # These roll it back, perhaps for the sake of one write. After a lost connection nobody knows, so all fail.
            with suppress(asyncpg.PostgresError, Contended):
                return await write_side_by_side(self._database, tenant, drafts)
        return [None] * len(drafts)
