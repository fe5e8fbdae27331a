"""Each key's allowance of requests. A process decides alone, and learns once a second what the others have spent."""

import hashlib
import time
from datetime import timedelta

from msgspec import Struct

from remnant_core.errors import RateLimited
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
SHARE_EVERY = timedelta(seconds=1)
_MINUTE = 60.0
# A key that uses under a hundredth of its rate here is not worth a write. Nearly all keys are such.
_NEGLIGIBLE_SECONDS = SHARE_EVERY.total_seconds() / 100


class _Bucket(Struct):
    """A request costs its share of a minute, and a key may owe a minute at most."""

    full_at: float = 0
    unshared: float = 0


class Rates:
    def __init__(self, database: Database, per_minute: int) -> None:
        self._database = database
        self._per_minute = per_minute
        self._buckets: dict[bytes, _Bucket] = {}

    def admit(self, key: str) -> None:
        """For a key that is known to be good, so that strangers cannot fill the table."""
        if not self._per_minute:
            return
        now, cost = time.monotonic(), _MINUTE / self._per_minute
        bucket = self._buckets.setdefault(hashlib.sha256(key.encode()).digest(), _Bucket())
        owed = max(bucket.full_at - now, 0) + cost
        if owed > _MINUTE:
            raise RateLimited(
                f"This key is over its limit of {self._per_minute} requests a minute. "
                "Wait for Retry-After, use the batch routes, or raise REMNANT_RATE_LIMIT_PER_MINUTE.",
                retry_after=owed - _MINUTE,
            )
        bucket.full_at = now + owed
        bucket.unshared += cost

    async def share(self) -> None:
        now = time.monotonic()
        spent = {key: bucket.unshared for key, bucket in self._buckets.items() if bucket.unshared > _NEGLIGIBLE_SECONDS}
        self._buckets = {
            key: _Bucket(bucket.full_at)
            for key, bucket in self._buckets.items()
            if bucket.full_at > now or key in spent
        }
        if spent:
            for key, owed in await self._database.fetch(SQL["spend"], list(spent), list(spent.values()), SHARE_EVERY):
                bucket = self._buckets[key]
                bucket.full_at = max(bucket.full_at, time.monotonic() + owed + bucket.unshared)
