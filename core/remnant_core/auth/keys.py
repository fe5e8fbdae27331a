"""API keys. Only a digest of each is stored."""

import hashlib
import os
import secrets
import time
from datetime import datetime
from uuid import UUID, uuid4

from msgspec import Struct

from remnant_core import limits
from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.auth.tenant import Tenant
from remnant_core.errors import Invalid, NotFound, Unauthenticated
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.text.clean import is_storable

SQL = load_queries(__file__)
PREFIX = "rem_sk_"
_ID_CHARS = 12
# How long a revoked key may still work in a process that has just seen it.
_TRUST_SECONDS = 0.5


class KeyRecord(Struct, kw_only=True, frozen=True):
    key_id: str  # the characters after the prefix, so that a key in hand can be found in a listing
    tenant: str
    role: KeyRole
    agent_id: str | None
    user_id: str | None
    require_user: bool
    created_at: datetime
    revoked_at: datetime | None


def digest_of(key: str) -> bytes:
    # A key is 240 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).digest()


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._trusted: dict[bytes, Caller] = {}
        self._trusted_until = 0.0

    async def create(
        self,
        tenant_name: str,
        role: KeyRole | str = KeyRole.WRITE,
        agent_id: str | None = None,
        user_id: str | None = None,
        require_user: bool = False,
    ) -> str:
        """A tenant exists from its first key."""
        for what, name in (("tenant", tenant_name), ("agent", agent_id), ("user", user_id)):
            if name is not None and not (0 < len(name) <= limits.ID_CHARS and is_storable(name)):
                raise Invalid(f"The {what} must be 1 to {limits.ID_CHARS} characters of valid text.")
        secret = secrets.token_hex(30)
        key = PREFIX + secret
        tenant = (uuid4(), tenant_name, os.urandom(32))
        grant = (KeyRole(role), agent_id, user_id, require_user)
        await self._database.execute(SQL["create"], *tenant, secret[:_ID_CHARS], digest_of(key), *grant)
        return key

    async def list(self, tenant_name: str | None = None) -> list[KeyRecord]:
        rows = await self._database.fetch(SQL["list"], tenant_name)
        return [KeyRecord(**{**row, "role": KeyRole(row["role"])}) for row in rows]

    async def revoke(self, key_id: str) -> None:
        """Takes a key's id, or the key itself."""
        if not await self._database.fetchval(SQL["revoke"], key_id.removeprefix(PREFIX)[:_ID_CHARS]):
            raise NotFound("No key has that id. `remnant keys list` shows the ids.")

    async def authenticate(self, key: str) -> Caller:
        if (now := time.monotonic()) > self._trusted_until:
            self._trusted, self._trusted_until = {}, now + _TRUST_SECONDS
        trusted, digest = self._trusted, digest_of(key)
        if digest not in trusted:
            rows = await self._database.fetch(SQL["authenticate"], digest)
            if not rows:
                raise Unauthenticated("This API key is unknown or revoked. `remnant keys create` makes a new one.")
            row = rows[0]
            trusted[digest] = Caller(
                tenant=Tenant(row["tenant_id"], row["salt"]),
                role=KeyRole(row["role"]),
                agent_id=row["agent_id"],
                user_id=row["user_id"],
                require_user=row["require_user"],
            )
        return trusted[digest]

    async def tenant(self, tenant_id: UUID) -> Tenant:
        salt = await self._database.fetchval(SQL["salt"], tenant_id)
        if salt is None:
            raise NotFound("No tenant has that id.")
        return Tenant(tenant_id, salt)
