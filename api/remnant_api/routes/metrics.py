"""Prometheus's way in."""

import asyncio

from litestar import Response, get

from remnant_api.request import ApiRequest
from remnant_api.routes.health import probe, probe_stores
from remnant_core.auth.caller import Caller
from remnant_core.errors import Forbidden, Unavailable
from remnant_core.monitoring.counters import flush, read_totals
from remnant_core.monitoring.exposition import CONTENT_TYPE, render
from remnant_core.monitoring.overview import read_overview


@get("/metrics", scrapers=True, media_type=CONTENT_TYPE)
async def metrics(request: ApiRequest) -> Response[bytes]:
    """The whole installation's metrics for REMNANT_METRICS_KEY, and a tenant's own for one of its keys."""
    caller: Caller | None = request.scope["user"]
    if caller is not None and (caller.agent_id or caller.user_id):
        raise Forbidden("Metrics cover a whole tenant, and this key is bound to a user or an agent. Use GET /status.")
    database, tenant_id = request.database, caller.tenant.id if caller else None
    (postgres, _), stores = await asyncio.gather(probe(database.execute("SELECT")), probe_stores(request.services))
    overview, totals = None, []
    if postgres:
        try:
            await flush(database)
            totals = await read_totals(database, tenant_id)
            overview = await read_overview(database, request.services.settings, tenant_id)
        except Unavailable:
            postgres = False
    return Response(render({"postgres": postgres, **stores}, overview, totals), media_type=CONTENT_TYPE)
