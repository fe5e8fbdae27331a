"""Run every check, and print each difference as it is found."""

from collections import Counter
from collections.abc import AsyncIterator

from remnant_cli.maintenance.bars import bar
from remnant_cli.stack.progress import say
from remnant_core.maintenance.backlog import STORE_STAGES, backlog, clock
from remnant_core.maintenance.difference import Difference
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.maintenance.streams import Selection, select_streams
from remnant_core.maintenance.verify import verify_postgres, verify_stores
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.settings import Settings
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import open_vectors


async def run_verify(database: Database, settings: Settings, selection: Selection) -> bool:
    """Returns whether all is as the log says."""
    await check_schema(database)
    await check_embedding_model(database, settings)
    streams, found = await select_streams(database, selection), Counter[str]()

    async def report(differences: AsyncIterator[Difference]) -> None:
        async for difference in differences:
            found[difference.part] += 1
            print(difference, flush=True)

    with bar("Checking the log and the tables", len(streams), "streams") as advance:
        await report(verify_postgres(database, streams, advance))
    vectors, graph = open_vectors(settings), open_graph(settings, database)
    try:
        with bar("Checking the vectors and the graph", len(streams), "streams") as advance:
            await report(verify_stores(database, vectors, settings.embedding_model, graph, streams, advance))
    finally:
        await vectors.close()
        await graph.close()
    if lag := (await backlog(database, STORE_STAGES, streams, await clock(database))).events:
        say(f"Work still pending, whose vectors and edges were not compared: {lag}.")
    print(_verdict(found))
    return not found


def _verdict(found: Counter[str]) -> str:
    if not found:
        return "No differences."
    remedy = "Restore the log from a backup of Postgres." if "log" in found else "`remnant rebuild` mends them."
    return f"Differences: {', '.join(f'{count} in the {part}' for part, count in found.items())}. {remedy}"
