"""A job is one stage's lease on one stream."""

from uuid import UUID

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import LeaseLost
from remnant_core.postgres.database import Connection
from remnant_core.work.stages import StageName

_HELD = "SELECT true FROM checkpoints WHERE stream_id = $1 AND stage = $2 AND lease = $3 AND due_at > now() FOR UPDATE"


class Job(Struct, frozen=True):
    tenant: Tenant
    stream_id: UUID
    stage: StageName
    lease: UUID


async def hold_lease(connection: Connection, job: Job) -> None:
    """Fence a transaction: the lease is good now, and nobody can take it over before the commit."""
    if not await connection.fetchval(_HELD, job.stream_id, job.stage, job.lease):
        raise LeaseLost("The lease on this stream has run out, or is for another stream. Nothing was written.")
