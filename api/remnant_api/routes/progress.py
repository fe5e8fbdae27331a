"""The log, and the workers' progress through it."""

from litestar import get, post
from litestar.params import JSONBody

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.log.read import EventPage, EventQuery, list_events
from remnant_core.scopes import ScopeIds
from remnant_core.work.status import Requested, StatusQuery, WorkStatus, consolidate_now, get_status


@get("/events", operation_class=with_query(EventQuery))
async def events(request: ApiRequest) -> EventPage:
    """Page through the log, oldest first. Events hold no content."""
    return await list_events(request.database, request.caller, request.query(EventQuery))


@get("/status", operation_class=with_query(StatusQuery))
async def status(request: ApiRequest) -> WorkStatus:
    """What the workers have yet to do, what has failed, and what the LLM has cost."""
    return await get_status(request.database, request.caller, request.query(StatusQuery))


@post("/consolidate", status_code=202)
async def consolidate(request: ApiRequest, data: JSONBody[ScopeIds]) -> Requested:
    """Consolidate now, whatever the thresholds. `pending` in the status is 0 once it is done."""
    return await consolidate_now(request.database, request.caller, data)


routes = [events, status, consolidate]
