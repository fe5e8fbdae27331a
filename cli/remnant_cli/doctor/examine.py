"""Which checks run, and the advice for a part that fails."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from remnant_cli.doctor import machine, postgres, remotes
from remnant_cli.doctor.findings import Finding, attempt
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import open_vectors
from remnant_core.work.wakeups import Wakeups

# A local model may have to be downloaded first.
_EMBEDDER_SECONDS = 300


class _Store(Protocol):
    async def ping(self) -> None: ...

    async def close(self) -> None: ...


async def examine(settings: Settings, folder: Path | None) -> list[Finding]:
    """`folder` is that of the `remnant up` which the settings came from, if any."""
    logs = f" If `remnant up` runs it, its log is in {folder / 'logs'}." if folder else ""

    def mend(variable: str, meanwhile: str) -> str:
        return f"Start it, or correct {variable}. Meanwhile {meanwhile}.{logs}"

    database = await Database.from_settings(settings)
    try:
        server = await attempt(
            "postgres", postgres.check_server(database), mend("REMNANT_DATABASE_URL", "every request gets 503")
        )
        # The graph is a table in Postgres unless Neo4j is named.
        stores: list[tuple[str, Callable[[], _Store], str]] = [
            ("redis", partial(Wakeups, settings), mend("REMNANT_REDIS_URL", "work starts a little later")),
            ("qdrant", partial(open_vectors, settings), mend("REMNANT_QDRANT_URL", "retrieval searches the log")),
        ]
        if settings.neo4j_url or server.state != "failed":
            advice = mend("REMNANT_NEO4J_URL", "retrieval does without neighbours")
            stores.append(("graph", partial(open_graph, settings, database), advice))
        findings = [machine.check_variables(), server]
        # One at a time: loading a driver blocks the loop, and would run another's time-out down.
        for part, open_store, advice in stores:
            findings.append(await attempt(part, _ping(open_store), advice))
        advice = mend("REMNANT_API_URL", "no facts are derived")
        findings.append(await attempt("api", remotes.check_api(settings, local=bool(folder)), advice))
        findings += await _models(settings)
        if server.state != "failed":
            findings += await _contents(database, settings)
    finally:
        await database.close()
    if settings.otlp_url:
        findings.append(await attempt("traces", remotes.check_collector(settings.otlp_url), ""))
    return [*findings, *([machine.check_disk(folder)] if folder else [])]


async def _ping(open_store: Callable[[], _Store]) -> str:
    store = open_store()
    try:
        await store.ping()
    finally:
        await store.close()
    return "It answers."


async def _models(settings: Settings) -> list[Finding]:
    embeddings = "Check REMNANT_EMBEDDING_MODEL and _URL. Meanwhile new episodes are not indexed."
    llm = "Check REMNANT_LLM_URL, _MODEL and _API_KEY. Meanwhile search works, and parses and facts wait."
    return [
        await attempt("embeddings", remotes.check_embedder(settings), embeddings, _EMBEDDER_SECONDS),
        await attempt("llm", remotes.check_llm(settings), llm, settings.llm_timeout_seconds + 15),
        machine.check_judge(settings),
    ]


async def _contents(database: Database, settings: Settings) -> list[Finding]:
    schema = await attempt("schema", postgres.check_stored(database, settings), "")
    if schema.state == "failed":
        return [schema]
    return [
        schema,
        await attempt("workers", postgres.check_workers(database), ""),
        await attempt("work", postgres.check_work(database, settings), ""),
    ]
