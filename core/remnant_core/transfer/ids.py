"""An import keeps its ids, unless another tenant of this database has them: an id is unique across tenants."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.auth.tenant import Tenant
from remnant_core.errors import Conflicting
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries

SQL = load_queries(__file__)
T = TypeVar("T")
_SURROGATES = ("slot_id", "value_id")
_RANDOM_BITS = (1 << 62) - 1  # those below a UUID's time, version and variant


def ids_in(value: object) -> Iterator[UUID]:
    """Every id of an event, a fact or a conflict in a typed value."""
    if isinstance(value, UUID):
        yield value
    elif isinstance(value, Struct):
        for name in value.__struct_fields__:
            if name not in _SURROGATES:
                yield from ids_in(getattr(value, name))
    elif isinstance(value, list | tuple):
        for entry in value:
            yield from ids_in(entry)


def with_ids(value: T, new: Mapping[UUID, UUID]) -> T:
    changed: Any = value
    if isinstance(value, UUID):
        changed = new.get(value, value)
    elif new and isinstance(value, Struct):
        names = (name for name in value.__struct_fields__ if name not in _SURROGATES)
        changed = replace(value, **{name: with_ids(getattr(value, name), new) for name in names})
    elif new and isinstance(value, list | tuple):
        changed = type(value)(with_ids(entry, new) for entry in value)
    result: T = value if changed == value else changed  # a copy of a default would be encoded as if it had been given
    return result


async def claim_ids(database: Database, tenant: Tenant, ids: Iterable[UUID]) -> dict[UUID, UUID]:
    """Make these ids the tenant's. Returns those that are another's, each with the id that stands for it here.

    The new id depends on the two tenants alone. So a second import finds the same, as does one by way of a third
    tenant, and a copy that is imported back gets its first ids again.
    """
    owners = await _claim(database, tenant, set(ids))
    masks = {owner: _mask(owner) ^ _mask(tenant) for owner in set(owners.values())}
    new = {key: UUID(int=key.int ^ masks[owner]) for key, owner in owners.items()}
    if await _claim(database, tenant, set(new.values())):
        raise Conflicting("This export has ids that cannot be told from another tenant's. Export it again.")
    return new


async def _claim(database: Database, tenant: Tenant, ids: set[UUID]) -> dict[UUID, Tenant]:
    if not ids:
        return {}
    # Sorted, and committed at once, so that two imports of one file cannot deadlock.
    await database.execute(SQL["claim"], tenant.id, sorted(ids))
    rows = await database.fetch(SQL["foreign"], tenant.id, list(ids))
    return {key: Tenant(tenant_id, salt) for key, tenant_id, salt in rows}


def _mask(tenant: Tenant) -> int:
    return tenant.surrogate("imported ids").int & _RANDOM_BITS
