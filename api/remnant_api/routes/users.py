"""List users."""

from litestar import get

from remnant_api.openapi import with_query
from remnant_api.request import ApiRequest
from remnant_core.agents.users import UserPage, UserQuery, list_users


@get("/users", operation_class=with_query(UserQuery))
async def listing(request: ApiRequest) -> UserPage:
    """List the users for whom something is stored, in the order of their ids."""
    return await list_users(request.database, request.caller, request.query(UserQuery))


routes = [listing]
