"""`client.facts` and `client.conflicts`: what is believed, and where beliefs collide."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from remnant._calls import Call, keyed, segment
from remnant._operations import Operations, Transport, operation
from remnant.types import (
    Conflict,
    ConflictPage,
    Erasure,
    Explanation,
    Fact,
    FactBatch,
    FactFields,
    FactFilters,
    FactPage,
    NewFact,
    Paging,
)


class Facts(Operations[Transport]):
    @operation
    def write(self, fact: str, **fields: Unpack[FactFields]) -> Call[Fact]:
        """State a fact in one sentence. Stating a known one reinforces it."""
        return Call("POST", "/semantic", Fact, keyed({"fact": fact, **fields}), idempotent=True)

    @operation
    def write_batch(
        self,
        memories: Iterable[NewFact] = (),
        *,
        retract: Sequence[str] = (),
        consolidated_episode_ids: Sequence[str] = (),
    ) -> Call[FactBatch]:
        """State facts, end others by id and mark episodes consolidated, all or none."""
        body = {
            "memories": [keyed(memory) for memory in memories],
            "retract": retract,
            "consolidated_episode_ids": consolidated_episode_ids,
        }
        # A retraction has no idempotency key: sent again, it would be a second event, at a later time.
        return Call("POST", "/semantic/batch", FactBatch, body, idempotent=not retract)

    @operation
    def get(self, semantic_id: str) -> Call[Fact]:
        return Call("GET", f"/semantic/{segment(semantic_id)}", Fact)

    @operation
    def list(self, **filters: Unpack[FactFilters]) -> Call[FactPage]:
        """One page of current facts, or of those at `as_of` or `known_at`, or of all with `mode="history"`."""
        return Call("GET", "/semantic", FactPage, params=filters)

    @operation
    def explain(self, semantic_id: str) -> Call[Explanation]:
        """Why it is believed: sources with their quotes, versions, relations and conflicts."""
        return Call("GET", f"/semantic/{segment(semantic_id)}/explain", Explanation)

    @operation
    def archive(self, semantic_id: str) -> Call[Fact]:
        """Keep a fact out of retrieval until it is restored."""
        return Call("PATCH", f"/semantic/{segment(semantic_id)}", Fact, {"status": "archived"}, idempotent=True)

    @operation
    def restore(self, semantic_id: str) -> Call[Fact]:
        return Call("PATCH", f"/semantic/{segment(semantic_id)}", Fact, {"status": "active"}, idempotent=True)

    @operation
    def reinforce(self, semantic_id: str) -> Call[Fact]:
        """Restart a fact's decay clock."""
        return Call("POST", f"/semantic/{segment(semantic_id)}/reinforce", Fact)

    @operation
    def erase(self, semantic_id: str) -> Call[Erasure]:
        """Erase a fact for good, and what rests on it alone."""
        return Call("DELETE", f"/semantic/{segment(semantic_id)}", Erasure)


class Conflicts(Operations[Transport]):
    @operation
    def list(
        self,
        *,
        agent_id: str | None = None,
        user_id: str | None = None,
        status: str | None = None,
        **page: Unpack[Paging],
    ) -> Call[ConflictPage]:
        """One page of contradictions that time does not settle: the open ones, unless `status="resolved"`."""
        filters = {"agent_id": agent_id, "user_id": user_id, "status": status, **page}
        return Call("GET", "/conflicts", ConflictPage, params=filters)

    @operation
    def resolve(self, conflict_id: str, *, winner_id: str | None) -> Call[Conflict]:
        """Say which fact stands. None ends them all."""
        return Call("POST", f"/conflicts/{segment(conflict_id)}/resolve", Conflict, {"winner_id": winner_id})
