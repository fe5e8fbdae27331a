"""Make projections again from the log, a stream at a time. What is left to do is kept in Postgres.

The tables are replayed here. The vectors and the graph are the stages' work, so those are only set back to the start.
"""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

import msgspec

from remnant_core.errors import RemnantError
from remnant_core.facts.rederive import derive_afresh
from remnant_core.log.append import appending
from remnant_core.log.replay import replay
from remnant_core.logs import describe
from remnant_core.maintenance.backlog import backlog, clock
from remnant_core.maintenance.chain import check_chain
from remnant_core.maintenance.streams import Selection, Stream
from remnant_core.postgres.database import Database, to_json
from remnant_core.postgres.queries import load_queries
from remnant_core.work.checkpoints import rewind
from remnant_core.work.stages import READS, StageName

_SQL = load_queries(__file__)


class Step(StrEnum):
    """Every stream does one step before any does the next, since a stream's edges can rest on another's tables."""

    TABLES = "tables"
    VECTORS = "vectors"
    GRAPH = "graph"
    DERIVE = "derive"


STAGES = {Step.VECTORS: StageName.EMBED, Step.GRAPH: StageName.LINK, Step.DERIVE: StageName.CONSOLIDATE}


class Plan(msgspec.Struct, frozen=True):
    selection: Selection
    steps: frozenset[Step]
    re_embed_with: str | None = None  # the model's name

    @property
    def stages(self) -> list[StageName]:
        return [stage for step, stage in STAGES.items() if step in self.steps]


class _Begun(msgspec.Struct, frozen=True):
    plan: Plan
    at: datetime


class RebuildStopped(RemnantError):
    code = "rebuild_stopped"

    def __init__(self, reason: str, remedy: str = "Mend that, and run the same command to resume.") -> None:
        super().__init__(f"The rebuild stopped. {reason.rstrip('.')}. {remedy}")


async def resume(database: Database, plan: Plan, streams: Sequence[Stream]) -> bool:
    """Take up the last rebuild if it had this very plan, and neither it nor the workers have completed it."""
    recorded = await database.fetchval(_SQL["begun"])
    if recorded is None or (begun := msgspec.json.decode(recorded, type=_Begun)).plan != _kept(plan):
        return False
    # Starting again is how a failed event gets another try, unless that would ask a model about every event.
    if plan.re_embed_with is not None or Step.DERIVE in plan.steps:
        await database.execute(_SQL["retry"], plan.stages, [stream.id for stream in streams])
    steps_left = [await streams_left(database, step, streams) for step in plan.steps]
    return any(steps_left) or (await backlog(database, plan.stages, streams, begun.at)).events > 0


async def begin(database: Database, plan: Plan, streams: Sequence[Stream]) -> None:
    begun = _Begun(_kept(plan), await clock(database))
    async with database.transaction() as connection:
        await connection.execute(_SQL["begin"], to_json(begun), list(plan.steps), [stream.id for stream in streams])
        if plan.re_embed_with is not None:
            await connection.execute(_SQL["forget_embeddings"])
            await connection.execute(_SQL["change_model"], plan.re_embed_with)
            await rewind(connection, StageName.EMBED)


async def streams_left(database: Database, step: Step, streams: Sequence[Stream]) -> list[Stream]:
    left = set(await database.fetchval(_SQL["left"], step))
    return [stream for stream in streams if stream.id in left]


async def do_step(database: Database, step: Step, stream: Stream, *, despite_damage: bool) -> None:
    if step is Step.TABLES and not despite_damage:
        await _require_whole_log(database, stream)
    try:
        match step:
            case Step.TABLES:
                async with appending(database, stream.tenant, [stream.id]) as appender:
                    await replay(appender.connection, stream.tenant, stream.id)
                    await appender.connection.execute(_SQL["done"], step, stream.id)
            case Step.DERIVE:
                await derive_afresh(database, stream.tenant, stream.id)
                await database.execute(_SQL["done"], step, stream.id)
            case _:
                await _set_back(database, step, stream)
    except Exception as error:
        raise RebuildStopped(f"The step '{step}' failed on stream {stream.id}: {describe(error)}") from error


async def finish(database: Database) -> None:
    await database.execute(_SQL["finish"])


async def _set_back(database: Database, step: Step, stream: Stream) -> None:
    stage = STAGES[step]
    async with database.transaction() as connection:
        await connection.execute(_SQL["restore_checkpoint"], stage, stream.id, list(READS[stage]))
        await rewind(connection, stage, [stream.id])
        await connection.execute(_SQL["sweep"], stage, stream.id)
        await connection.execute(_SQL["done"], step, stream.id)


async def _require_whole_log(database: Database, stream: Stream) -> None:
    async with database.snapshot() as connection:
        damage = await check_chain(connection, stream.id)
    if damage:
        raise RebuildStopped(
            f"The log of stream {stream.id} is damaged: {damage[0].what}",
            "`remnant verify` lists all the damage. Restore Postgres from a backup, or resume with --despite-damage.",
        )


def _kept(plan: Plan) -> Plan:
    """The plan without an agent's id, which an erasure could not reach here."""
    agent_id = plan.selection.agent_id
    digest = None if agent_id is None else hashlib.sha256(agent_id.encode()).hexdigest()
    return msgspec.structs.replace(plan, selection=Selection(plan.selection.tenant, digest))
