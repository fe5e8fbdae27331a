"""Export and import."""

from litestar import get, post
from litestar.params import JSONBody
from litestar.response import Stream

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.auth.caller import KeyRole
from remnant_core.errors import Invalid
from remnant_core.transfer.additions import Additions, add_unseen
from remnant_core.transfer.export import ExportQuery, export
from remnant_core.transfer.restore import restore
from remnant_core.transfer.tally import Tally

_JSON_LINES = "application/x-ndjson"


@get("/export", role=KeyRole.ADMIN, media_type=_JSON_LINES, operation_class=with_query(ExportQuery))
async def export_log(request: ApiRequest) -> Stream:
    """Export the tenant, or what one agent or user wrote, as JSON Lines. A whole export ends with {"type":"end"}."""
    return Stream(await export(request.database, request.caller, request.query(ExportQuery)), media_type=_JSON_LINES)


@post("/import", status_code=200, role=KeyRole.ADMIN)
async def import_log(request: ApiRequest) -> Tally:
    """Import an export. The body is its first line and up to 1,999 more, as JSON Lines."""
    if request.scope["query_string"]:
        raise Invalid("This route takes no query parameters. It imports every line as it was exported.")
    return await restore(request.database, request.caller, await request.body())


@post("/import/batch", status_code=200, role=KeyRole.ADMIN)
async def import_batch(request: ApiRequest, data: JSONBody[Additions]) -> Tally:
    """Write episodes or facts from elsewhere, passing over each whose idempotency_key was seen, or erased."""
    return await add_unseen(request.database, request.caller, data)


routes = [export_log, import_log, import_batch]
