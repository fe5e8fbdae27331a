"""What a key lets its holder see and do."""

from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import Forbidden, Invalid
from remnant_core.scopes import DEFAULT_ID, Address, Scope, ScopeIds
from remnant_core.work.jobs import Job


class KeyRole(StrEnum):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"


class Caller(Struct, kw_only=True, frozen=True):
    tenant: Tenant
    role: KeyRole
    agent_id: str | None = None
    user_id: str | None = None
    require_user: bool = False
    # Set for a worker, which holds the service credential instead of a tenant's key.
    lease: Job | None = None

    def require(self, role: KeyRole, purpose: str = "This route") -> None:
        ranks = list(KeyRole)
        if ranks.index(self.role) < ranks.index(role):
            raise Forbidden(f"{purpose} needs a key with the role '{role}'; this key's role is '{self.role}'.")

    def check_binding(self, agent_id: str | None, user_id: str | None) -> None:
        for name, bound, asked in (("agent", self.agent_id, agent_id), ("user", self.user_id, user_id)):
            if bound is not None and asked not in (None, bound):
                raise Forbidden(f"This key is bound to another {name}. Leave {name}_id out, or use another key.")

    def address(self, ids: ScopeIds) -> Address:
        """Fill in the key's own ids, then the defaults."""
        self.check_binding(ids.agent_id, ids.user_id)
        agent_id, user_id = ids.agent_id or self.agent_id, ids.user_id or self.user_id
        if agent_id is None:
            raise Invalid("The field agent_id is required.")
        if user_id is None and self.require_user:
            raise Invalid("The field user_id is required, because this key was made with --require-user.")
        return Address(
            agent_id=agent_id,
            user_id=user_id or DEFAULT_ID,
            session_id=ids.session_id or None,
            project_id=ids.project_id or DEFAULT_ID,
            task_id=ids.task_id,
            document_id=ids.document_id,
        )

    def check_write(self, scope: Scope) -> None:
        if self.user_id is not None and not scope.personal:
            raise Forbidden(
                f"This key is bound to a user, and others read the scope '{scope}'. Use user, session or profile."
            )

    @property
    def sight(self) -> tuple[UUID, str | None, str | None]:
        """The first three arguments of every query that calls the SQL function `visible`."""
        return self.tenant.id, self.agent_id, self.user_id
