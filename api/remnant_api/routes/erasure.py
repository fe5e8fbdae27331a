"""Erase episodes, facts, users and agents."""

from uuid import UUID

from litestar import delete, get, post
from litestar.params import FromPath, JSONBody

from remnant_api.request import ApiRequest
from remnant_core.auth.caller import KeyRole
from remnant_core.erasure.receipts import Erasure, get_erasure
from remnant_core.erasure.targets import Writer, erase_episode, erase_fact, erase_writer


@delete("/episodes/{episode_id:uuid}", status_code=200)
async def episode(request: ApiRequest, episode_id: FromPath[UUID]) -> Erasure:
    """Erase an episode, and what rests on it alone."""
    return await erase_episode(request.database, request.caller, episode_id)


@delete("/semantic/{semantic_id:uuid}", status_code=200)
async def fact(request: ApiRequest, semantic_id: FromPath[UUID]) -> Erasure:
    """Erase a fact, and what rests on it alone. Its episodes stay."""
    return await erase_fact(request.database, request.caller, semantic_id)


@post("/erase", status_code=202, role=KeyRole.ADMIN)
async def writer(request: ApiRequest, data: JSONBody[Writer]) -> Erasure:
    """Erase all that an agent, a user, or one user with one agent wrote, in any scope."""
    return await erase_writer(request.database, request.caller, data)


@get("/erasures/{erasure_id:uuid}")
async def receipt(request: ApiRequest, erasure_id: FromPath[UUID]) -> Erasure:
    """Follow an erasure until every store has carried it out."""
    async with request.database.connection() as connection:
        return await get_erasure(connection, request.caller.tenant, erasure_id)


routes = [episode, fact, writer, receipt]
