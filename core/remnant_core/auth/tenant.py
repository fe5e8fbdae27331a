"""A tenant, and the surrogate ids that stand for its callers' names."""

import hmac
from uuid import UUID

import msgspec

from remnant_core.scopes import Address, Scope


class Tenant(msgspec.Struct, frozen=True):
    id: UUID
    salt: bytes

    def surrogate(self, *names: str) -> UUID:
        """A keyed digest of some names: the same every time, different in every tenant, and not reversible."""
        return UUID(bytes=hmac.digest(self.salt, msgspec.json.encode(names), "sha256")[:16])

    def stream_id(self, address: Address, scope: Scope) -> UUID:
        return self.surrogate("stream", *address.owner(scope))

    def audience_id(self, address: Address, scope: Scope) -> UUID:
        """One id for all the memories that exactly the same requests see."""
        return self.surrogate("audience", *address.audience(scope))
