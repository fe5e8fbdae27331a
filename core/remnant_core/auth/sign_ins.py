"""Signing a browser in, so that no link and no browser ever holds a long-lived key.

A key makes a link's code. A code, or a key, buys a token that acts as that key until it expires. A token buys nothing,
so it cannot prolong itself. Both end when their key is revoked, and only their digests are stored.
"""

import secrets
from datetime import datetime, timedelta

from msgspec import Struct

from remnant_core.auth.caller import KeyRole
from remnant_core.auth.keys import digest_of
from remnant_core.errors import Unauthenticated
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
_LINK_LIFE = timedelta(hours=1)
_TOKEN_LIFE = timedelta(hours=12)


class Pass(Struct, frozen=True):
    """A link's code, or a browser's token."""

    secret: str
    expires_at: datetime


class Grant(Struct, kw_only=True, frozen=True):
    """What a key may do, so that the dashboard offers no more."""

    tenant: str
    role: KeyRole
    agent_id: str | None
    user_id: str | None
    require_user: bool


def link_to(url: str, code: str) -> str:
    """The code goes in the fragment, which a browser sends to no server and no proxy."""
    return f"{url.strip().rstrip('/').removesuffix('/api/v1')}/#code={code}"


async def make_code(database: Database, key: str) -> Pass:
    if code := await _issue(database, "link", key, "rem_lc_", _LINK_LIFE):
        return code
    raise Unauthenticated("A sign-in link is made with an API key that has not been revoked.")


async def sign_in(database: Database, code_or_key: str) -> Pass:
    if token := await _issue(database, "sign_in", code_or_key, "rem_bt_", _TOKEN_LIFE):
        return token
    raise Unauthenticated(
        "This key is unknown or revoked, or this link is used up or has expired. `remnant dashboard` prints a new link."
    )


async def sign_out(database: Database, token: str) -> None:
    await database.execute(SQL["sign_out"], digest_of(token))


async def grant_of(database: Database, token_or_key: str) -> Grant:
    rows = await database.fetch(SQL["grant"], digest_of(token_or_key))
    if not rows:
        raise Unauthenticated("This browser has been signed out. `remnant dashboard` prints a new link.")
    return Grant(**{**rows[0], "role": KeyRole(rows[0]["role"])})


async def _issue(database: Database, query: str, proof: str, prefix: str, life: timedelta) -> Pass | None:
    secret = prefix + secrets.token_hex(20)
    expires_at = await database.fetchval(SQL[query], digest_of(proof), digest_of(secret), life)
    if expires_at is None:
        return None
    await database.execute(SQL["sweep"])
    return Pass(secret, expires_at)
