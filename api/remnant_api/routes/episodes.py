"""Write and read episodes."""

from uuid import UUID

from litestar import Response, get, patch, post
from litestar.params import FromPath, JSONBody

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_api.routes.writing import as_single, with_header_key, with_header_keys
from remnant_core.episodes.marks import mark_consolidated
from remnant_core.episodes.model import Episode
from remnant_core.episodes.read import EpisodePage, get_episode, list_episodes
from remnant_core.episodes.requests import ConsolidatedMark, EpisodeQuery, NewEpisode, NewEpisodes
from remnant_core.episodes.write import Receipt, Receipts, write_episodes


@post("/episodes")
async def write_one(request: ApiRequest, data: JSONBody[NewEpisode]) -> Response[Receipt]:
    """Append an episode. A repeat gets 200 and the first answer."""
    request.services.pressure.admit(request.caller, [data.priority])
    with as_single():
        receipt, new = await request.services.writes.write(request.caller, with_header_key(request, data))
    return Response(receipt, status_code=201 if new else 200)


@post("/episodes/batch")
async def write_batch(request: ApiRequest, data: JSONBody[NewEpisodes]) -> Receipts:
    """Append up to 500 episodes, all or none."""
    request.services.pressure.admit(request.caller, (episode.priority for episode in data.episodes))
    receipts, _ = await write_episodes(request.database, request.caller, with_header_keys(request, data.episodes))
    return Receipts(receipts)


@get("/episodes", operation_class=with_query(EpisodeQuery))
async def listing(request: ApiRequest) -> EpisodePage:
    """List episodes by when they occurred."""
    return await list_episodes(request.database, request.caller, request.query(EpisodeQuery))


@get("/episodes/{episode_id:uuid}")
async def read(request: ApiRequest, episode_id: FromPath[UUID]) -> Episode:
    """Read an episode."""
    async with request.database.connection() as connection:
        return await get_episode(connection, request.caller, episode_id)


@patch("/episodes/{episode_id:uuid}/consolidated")
async def mark(request: ApiRequest, episode_id: FromPath[UUID], data: JSONBody[ConsolidatedMark]) -> Episode:
    """Mark an episode as consolidated into some facts, for a consolidator of your own."""
    return await mark_consolidated(request.database, request.caller, episode_id, data.semantic_ids)


routes = [write_one, write_batch, listing, read, mark]
