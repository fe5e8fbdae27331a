"""Checks of the other stores, the models, the API and the trace collector."""

import asyncio
from http import HTTPStatus

import httpx

from remnant_cli.doctor.findings import Finding
from remnant_core.errors import Unavailable
from remnant_core.models.embedder import open_embedder
from remnant_core.models.llm_dialect import Prompt
from remnant_core.models.llm_usage import Usage
from remnant_core.monitoring.tracing import open_exporter
from remnant_core.settings import Settings

_SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
_GREETING = Prompt(
    "check", "Answer with the JSON you are given.", '{"ok": true}', _SCHEMA | {"additionalProperties": False}
)


async def check_embedder(settings: Settings) -> str:
    embedder = open_embedder(settings)
    try:
        (embedding,) = await embedder.embed(["A check."])
    finally:
        await embedder.close()
    return f"{settings.embedding_model} gives {len(embedding.vector)} dimensions."


async def check_llm(settings: Settings) -> str:
    if settings.llm_model is None:
        return "None is named, so rules parse episodes and derive facts."
    from remnant_core.models.llm import Llm

    llm = Llm(settings)
    try:
        await llm.ask(_GREETING, Usage())
    finally:
        await llm.close()
    return f"{settings.llm_model} answers in JSON."


async def check_api(settings: Settings, *, local: bool) -> Finding | str:
    """As a worker reaches it. The service credential gets 403 on this route where it is known, and 401 where not."""
    same = "Set REMNANT_SERVICE_KEY to the same secret for every API and worker process."
    if settings.service_key is None:
        return Finding("api", "failed", "Without a service credential, workers cannot write facts.", same)
    headers = {"X-API-Key": settings.service_key.get_secret_value().strip()}
    try:
        async with httpx.AsyncClient(base_url=settings.api_url, timeout=None, trust_env=not local) as client:
            status = (await client.get("/api/v1/status", headers=headers)).status_code
    except httpx.HTTPError as error:
        raise Unavailable("Nothing answers at REMNANT_API_URL.") from error
    if status == HTTPStatus.UNAUTHORIZED:
        return Finding("api", "failed", "It refuses this service credential, so workers cannot write facts.", same)
    if status != HTTPStatus.FORBIDDEN:
        raise Unavailable(f"The server at REMNANT_API_URL answered with status {status}.")
    return "It answers, and knows the workers' credential."


async def check_collector(url: str) -> Finding | str:
    exporter = open_exporter(url, "doctor")
    try:
        if await asyncio.to_thread(exporter.answers):
            return "The collector answers."
    finally:
        await asyncio.to_thread(exporter.close)
    mend = "Check REMNANT_OTLP_URL. It must take OTLP over HTTP, usually on port 4318."
    return Finding("traces", "warning", "The collector does not take traces, so they are dropped.", mend)
