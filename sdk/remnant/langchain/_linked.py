"""The options of every integration, as fields of the LangChain classes that are pydantic models."""

from pydantic import BaseModel, Field

from remnant._client import Remnant
from remnant._link import Link, LinkOptions, default_client


# A misspelt user_id would file one person's turns with everyone's.
class Linked(BaseModel, extra="forbid", arbitrary_types_allowed=True):
    client: Remnant = Field(default_factory=default_client, exclude=True, repr=False)
    agent_id: str | None = None
    user_id: str | None = None
    session_id: str | None = None
    project_id: str | None = None
    top_k: int | None = None
    token_budget: int | None = None
    raise_on_outage: bool = False

    @property
    def _link(self) -> Link:
        return Link(**{name: getattr(self, name) for name in LinkOptions.__annotations__})
