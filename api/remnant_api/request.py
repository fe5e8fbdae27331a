"""The request that handlers get: who is calling, the services, and input read into its type."""

from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote

from litestar import Request
from litestar.datastructures import State

from remnant_api.reading import read_json, read_value
from remnant_api.services import Services
from remnant_core.auth.caller import Caller
from remnant_core.errors import Invalid, NotFound
from remnant_core.postgres.database import Database
from remnant_core.text.clean import is_storable

T = TypeVar("T")


class ApiRequest(Request[Caller, None, State]):
    @property
    def caller(self) -> Caller:
        return self.user

    @property
    def services(self) -> Services:
        services: Services = self.app.state.services
        return services

    @property
    def database(self) -> Database:
        return self.services.database

    async def json(self) -> Any:
        """Litestar calls this for a handler's `data`, and gets it already in its type."""
        # An id put in the query by mistake must not pass for one that was left out.
        if self.scope["query_string"]:
            raise Invalid("This route takes no query parameters. Put its fields in the JSON body.")
        return read_json(await self.body(), self.route_handler.parsed_fn_signature.parameters["data"].annotation)

    def query(self, kind: type[T]) -> T:
        pairs = parse_qsl(
            self.scope["query_string"].decode(errors="replace"), keep_blank_values=True, errors="surrogateescape"
        )
        values = dict(pairs)
        if len(values) != len(set(pairs)):
            raise Invalid("A query parameter is given twice, with different values.")
        return read_value(values, kind)

    @property
    def path_agent_id(self) -> str:
        """The rest of the path after `/api/v1/<route>/`, exactly as sent: an id may hold slashes and dots."""
        agent_id = unquote(self.scope["raw_path"].decode(errors="replace").split("/", 4)[-1], errors="surrogateescape")
        if not is_storable(agent_id):
            raise NotFound("No agent has that id.")
        return agent_id
