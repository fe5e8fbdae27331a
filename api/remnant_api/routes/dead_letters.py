"""Events that a stage has given up on."""

from litestar import get, post
from litestar.params import JSONBody

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.work.triage import (
    DeadLetterPage,
    DeadLetterQuery,
    Retried,
    Retry,
    list_dead_letters,
    retry_dead_letters,
    sight_of_key,
)


@get("/dead-letters", operation_class=with_query(DeadLetterQuery))
async def listing(request: ApiRequest) -> DeadLetterPage:
    """List the events that count as `failed` in the status, oldest failure first."""
    query = request.query(DeadLetterQuery)
    return await list_dead_letters(request.database, sight_of_key(request.caller, query), query)


@post("/dead-letters/retry", status_code=202)
async def retry(request: ApiRequest, data: JSONBody[Retry]) -> Retried:
    """Try dead letters again now. They count as `pending` in the status until that is done."""
    return await retry_dead_letters(request.database, sight_of_key(request.caller, data), data)


routes = [listing, retry]
