"""Episodes and facts as resources."""

import re
from typing import Any
from uuid import UUID

from remnant_api.mcp.briefs import EpisodeBrief, FactBrief
from remnant_core.auth.caller import Caller
from remnant_core.episodes.read import get_episode, list_episodes
from remnant_core.episodes.requests import EpisodeQuery
from remnant_core.errors import NotFound
from remnant_core.facts.read import get_fact, list_facts
from remnant_core.facts.requests import FactQuery
from remnant_core.postgres.database import Database
from remnant_core.scopes import ScopeIds

_FACTS, _EPISODES = 200, 50
_URI = re.compile(r"remnant://(facts|episodes)(?:/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))?/?", re.IGNORECASE)

# Each is a name, an address and a description.
LISTS = (
    ("facts", "remnant://facts", f"The newest {_FACTS} current facts that this connection sees."),
    ("episodes", "remnant://episodes", f"The newest {_EPISODES} episodes that this connection sees."),
)
TEMPLATES = (
    ("fact", "remnant://facts/{id}", "One fact, with every field."),
    ("episode", "remnant://episodes/{id}", "One episode, with its whole text."),
)


async def read_resource(database: Database, caller: Caller, ids: ScopeIds, uri: str) -> object:
    if (found := _URI.fullmatch(uri)) is None:
        raise NotFound(f"No such resource. There are: {', '.join(uri for _, uri, _ in (*LISTS, *TEMPLATES))}.")
    of_facts = found[1].lower() == "facts"
    if found[2]:
        async with database.connection() as connection:
            return await (get_fact if of_facts else get_episode)(connection, caller, UUID(found[2]))
    address = caller.address(ids)
    places: list[dict[str, Any]] = [address.ids_of(scope) | {"scope": scope} for scope in address.scopes()]
    if of_facts:
        pages = [await list_facts(database, caller, FactQuery(**place, limit=_FACTS)) for place in places]
        facts = sorted((fact for page in pages for fact in page.memories), key=lambda f: f.valid_from, reverse=True)
        return {"facts": [FactBrief.of(fact) for fact in facts[:_FACTS]], "total": sum(page.total for page in pages)}
    lists = [await list_episodes(database, caller, EpisodeQuery(**place, limit=_EPISODES)) for place in places]
    episodes = sorted((one for page in lists for one in page.episodes), key=lambda e: e.occurred_at, reverse=True)
    return {"episodes": list(map(EpisodeBrief.of, episodes[:_EPISODES])), "total": sum(page.total for page in lists)}
