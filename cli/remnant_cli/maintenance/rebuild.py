"""Carry a rebuild's plan out."""

from remnant_cli.maintenance.bars import bar
from remnant_cli.maintenance.stages import catch_up, open_stages, standing_in
from remnant_cli.stack.progress import say
from remnant_core.errors import Conflicting, Unavailable
from remnant_core.maintenance import rebuild
from remnant_core.maintenance.backlog import STORE_STAGES
from remnant_core.maintenance.model import check_embedding_model, model_name, recorded_model
from remnant_core.maintenance.rebuild import Plan, RebuildStopped, Step
from remnant_core.maintenance.streams import Stream, select_streams
from remnant_core.models.embedder import fetch_model, open_embedder
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.settings import Settings
from remnant_core.stores.vectors import open_vectors
from remnant_core.work.presence import count_workers
from remnant_core.work.stages import StageName

_TITLES = {
    Step.TABLES: "Replaying the log into the tables",
    Step.VECTORS: "Queueing the vectors",
    Step.GRAPH: "Queueing the graph",
    Step.DERIVE: "Withdrawing derived facts",
}


async def run_rebuild(database: Database, settings: Settings, plan: Plan, despite_damage: bool) -> str:
    """Returns the line to end with."""
    await check_schema(database)
    streams = await select_streams(database, plan.selection)
    if plan.re_embed_with is None:
        await check_embedding_model(database, settings)
    if await rebuild.resume(database, plan, streams):
        say("Resuming the rebuild that was left unfinished.")
    else:
        if plan.re_embed_with is not None:
            await _drop_vectors(database, settings)
        await rebuild.begin(database, plan, streams)
    try:
        derived = await _work(database, settings, plan, streams, despite_damage)
    except Unavailable as error:
        raise RebuildStopped(str(error)) from error
    await rebuild.finish(database)
    later = "" if derived else " No worker is running, so the facts will be derived when the service next starts."
    return f"Rebuilt {len(streams)} stream{'' if len(streams) == 1 else 's'}.{later}"


async def _work(database: Database, settings: Settings, plan: Plan, streams: list[Stream], despite: bool) -> bool:
    """Returns False if facts are left to derive, which takes the API and a worker."""
    deriving = Step.DERIVE in plan.steps
    names = STORE_STAGES if deriving else plan.stages

    async def do(step: Step) -> None:
        if step in plan.steps and (left := await rebuild.streams_left(database, step, streams)):
            with bar(_TITLES[step], len(left), "streams") as advance:
                for stream in left:
                    await rebuild.do_step(database, step, stream, despite_damage=despite)
                    advance(1)

    await do(Step.TABLES)
    async with open_stages(database, settings, names) as stages, standing_in(database, settings, stages):
        for step in (Step.VECTORS, Step.GRAPH, Step.DERIVE):
            await do(step)
        if derived := deriving and await count_workers(database) > 0:
            await catch_up(database, "Deriving facts", [StageName.CONSOLIDATE], streams)
        if names:
            await catch_up(database, "Indexing and linking", names, streams)
    return derived or not deriving


async def _drop_vectors(database: Database, settings: Settings) -> None:
    old, new = await recorded_model(database), model_name(settings)
    if old != new and await count_workers(database):
        raise Conflicting(f"Workers are still running with {old}. Stop the service before changing to {new}.")
    # The old vectors go only once the model is known to work.
    fetch_model(settings)
    embedder, vectors = open_embedder(settings), open_vectors(settings)
    try:
        await embedder.embed(["A trial sentence."])
        await vectors.drop()
    finally:
        await embedder.close()
        await vectors.close()
