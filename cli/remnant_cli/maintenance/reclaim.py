"""Reclaim erased bytes from each store in turn."""

from remnant_cli.maintenance.bars import bar
from remnant_cli.maintenance.stages import catch_up, open_stages, standing_in
from remnant_cli.stack.progress import step
from remnant_core.errors import Unavailable
from remnant_core.maintenance.backlog import STORE_STAGES
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.maintenance.reclaim import reclaim_postgres, tables_to_rewrite
from remnant_core.maintenance.streams import Selection, select_streams
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.settings import Settings
from remnant_core.stores.vector_client import is_edge
from remnant_core.stores.vectors import open_vectors


async def run_reclaim(database: Database, settings: Settings) -> list[str]:
    """Returns what could not be reclaimed."""
    await check_schema(database)
    await check_embedding_model(database, settings)
    streams = await select_streams(database, Selection())
    left = []
    try:
        async with open_stages(database, settings, STORE_STAGES) as stages, standing_in(database, settings, stages):
            await catch_up(database, "Finishing pending work", STORE_STAGES, streams)
    except Unavailable as error:
        left.append(f"Any vectors and edges that an erasure has yet to reach. {error}")
    tables = await tables_to_rewrite(database)
    with bar("Rewriting Postgres's files", len(tables), "tables") as advance:
        left += await reclaim_postgres(database, tables, advance)
    vectors = open_vectors(settings)
    try:
        with step("Rewriting the vector store's files"):
            await vectors.compact()
    finally:
        await vectors.close()
    if not is_edge(settings):
        left.append("Deleted vectors on the Qdrant server: they go when its optimizers next rewrite their segments.")
    return left
