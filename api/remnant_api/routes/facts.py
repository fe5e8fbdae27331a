"""Write, read and explain facts. On the wire they are called semantic memories."""

from uuid import UUID

from litestar import Response, get, patch, post
from litestar.params import FromPath, JSONBody
from msgspec.structs import replace

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_api.routes.writing import as_single, with_header_key, with_header_keys
from remnant_core.facts.explain import Explanation, explain
from remnant_core.facts.marks import action_of, mark_fact
from remnant_core.facts.model import Fact
from remnant_core.facts.read import FactPage, get_fact, list_facts
from remnant_core.facts.requests import FactBatch, FactChange, FactQuery, NewFact
from remnant_core.facts.statements import Action
from remnant_core.facts.write import FactReceipts, write_facts


@post("/semantic")
async def write_one(request: ApiRequest, data: JSONBody[NewFact]) -> Response[Fact]:
    """State a fact. The answer is 200 where this only reinforced an existing one."""
    request.services.pressure.admit(request.caller)
    batch = FactBatch(memories=[with_header_key(request, data)])
    with as_single():
        receipts, new = await write_facts(request.database, request.caller, batch)
    return Response(receipts.memories[0], status_code=201 if new else 200)


@post("/semantic/batch", workers=True)
async def write_batch(request: ApiRequest, data: JSONBody[FactBatch]) -> FactReceipts:
    """State and retract facts, and mark episodes as consolidated, all or none."""
    if data.memories:
        request.services.pressure.admit(request.caller)
    batch = replace(data, memories=with_header_keys(request, data.memories))
    return (await write_facts(request.database, request.caller, batch))[0]


@get("/semantic", operation_class=with_query(FactQuery))
async def listing(request: ApiRequest) -> FactPage:
    """List the current facts, those of another time, or their whole history."""
    return await list_facts(request.database, request.caller, request.query(FactQuery))


@get("/semantic/{semantic_id:uuid}")
async def read(request: ApiRequest, semantic_id: FromPath[UUID]) -> Fact:
    """Read a fact."""
    async with request.database.connection() as connection:
        return await get_fact(connection, request.caller, semantic_id)


@patch("/semantic/{semantic_id:uuid}")
async def change(request: ApiRequest, semantic_id: FromPath[UUID], data: JSONBody[FactChange]) -> Fact:
    """Archive or restore a fact."""
    return await mark_fact(request.database, request.caller, semantic_id, action_of(data))


@post("/semantic/{semantic_id:uuid}/reinforce", status_code=200)
async def reinforce(request: ApiRequest, semantic_id: FromPath[UUID]) -> Fact:
    """Restart a fact's decay clock."""
    return await mark_fact(request.database, request.caller, semantic_id, Action.REINFORCE)


@get("/semantic/{semantic_id:uuid}/explain")
async def why(request: ApiRequest, semantic_id: FromPath[UUID]) -> Explanation:
    """Why a fact is believed: its sources and their quotes, its versions, relations and conflicts."""
    return await explain(request.database, request.caller, semantic_id)


routes = [write_one, write_batch, listing, read, change, reinforce, why]
