"""How far the workers have got, and asking them to consolidate now."""

from msgspec import Struct

from remnant_core.auth.caller import Caller
from remnant_core.fields import Id, Request
from remnant_core.postgres.database import Database, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.scopes import ScopeIds
from remnant_core.work.checkpoints import request_consolidation
from remnant_core.work.stages import READS, StageName

SQL = load_queries(__file__)
_MOST_ERRORS = 20


class StatusQuery(Request, kw_only=True, frozen=True):
    agent_id: Id | None = None
    user_id: Id | None = None


class StageStatus(Struct, frozen=True):
    pending: int = 0
    failed: int = 0


class Trouble(Struct, frozen=True):
    stage: StageName
    error: str
    attempts: int
    count: int


class LlmUsage(Struct, frozen=True):
    calls: int
    prompt_tokens: int
    completion_tokens: int
    rejected: int


class WorkStatus(Struct, kw_only=True, frozen=True):
    """Counts are of events, once for each stage that has yet to process them."""

    pending: int
    failed: int
    stages: dict[str, StageStatus]
    errors: list[Trouble]
    llm: LlmUsage


class Requested(Struct, frozen=True):
    status: str = "accepted"


async def get_status(database: Database, caller: Caller, query: StatusQuery) -> WorkStatus:
    caller.check_binding(query.agent_id, query.user_id)
    owners = (*caller.sight, query.agent_id, query.user_id)
    reads = to_json({stage.value: sorted(types) for stage, types in READS.items()})

    def scoped(name: str) -> str:
        return SQL[name].format(theirs=SQL["theirs"])

    async with database.snapshot() as connection:
        behind = {row["stage"]: row["sum"] for row in await connection.fetch(scoped("behind"), *owners, reads)}
        letters = {stage: counts for stage, *counts in await connection.fetch(scoped("letters"), *owners)}
        errors = await connection.fetch(scoped("errors"), *owners, _MOST_ERRORS)
        usage = (await connection.fetch(scoped("usage"), *owners))[0]
        rebuilding = await connection.fetchval(SQL["rebuilding"], caller.tenant.id)
    stages = {}
    for stage in StageName:
        retrying, failed = letters.get(stage, (0, 0))
        stages[stage.value] = StageStatus(behind.get(stage, 0) + retrying, failed)
    return WorkStatus(
        pending=rebuilding + sum(stage.pending for stage in stages.values()),
        failed=sum(stage.failed for stage in stages.values()),
        stages=stages,
        errors=[Trouble(StageName(stage), *rest) for stage, *rest in errors],
        llm=LlmUsage(*usage),
    )


async def consolidate_now(database: Database, caller: Caller, ids: ScopeIds) -> Requested:
    """Covers every scope that the ids match, and any other that this agent and user have written to."""
    address = caller.address(ids)
    streams = {caller.tenant.stream_id(address, scope) for scope in address.scopes()}
    async with database.transaction() as connection:
        streams.update(
            await connection.fetchval(SQL["written_to"], caller.tenant.id, address.agent_id, address.user_id)
        )
        await request_consolidation(connection, streams)
    return Requested()
