"""Apply the numbered SQL files, once each, however many processes start together."""

import re
from collections.abc import Collection
from pathlib import Path

from remnant_core.errors import Misconfigured
from remnant_core.postgres.database import Connection, Database

_LOCK = int.from_bytes(b"remnant")
_CREATE_HISTORY = """
CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())
"""


def _files() -> dict[int, Path]:
    package = Path(__file__).parents[1]
    # The wheel carries them inside the package; a checkout has them at its root.
    folder = next(path for path in (package / "migrations", package.parents[1] / "migrations") if path.is_dir())
    return {int(path.name.partition("_")[0]): path for path in sorted(folder.glob("*.sql"))}


def own_tables() -> list[str]:
    """In the order of their making, which puts each after those that it refers to. The schema may hold others'."""
    scripts = (path.read_text(encoding="utf-8") for path in _files().values())
    return [name for script in scripts for name in re.findall(r"^CREATE (?:UNLOGGED )?TABLE (\w+)", script, re.M)]


async def applied_versions(connection: Connection) -> list[int]:
    """Refuses a schema that is newer than this build."""
    if await connection.fetchval("SELECT to_regclass('migrations') IS NULL"):
        return []
    versions = [version for (version,) in await connection.fetch("SELECT version FROM migrations ORDER BY version")]
    _require_known(versions, "database")
    return versions


async def apply_migrations(connection: Connection, only: Collection[int] | None = None) -> list[str]:
    """Within the caller's transaction. `only` gives the versions of a backup."""
    _require_known(only or (), "backup")
    # A transaction's lock, not a session's, so that it cannot be stranded behind a pooler.
    await connection.execute("SELECT pg_advisory_xact_lock($1)", _LOCK)
    await connection.execute(_CREATE_HISTORY)
    files = _files()
    missing = sorted(set(files if only is None else only) - set(await applied_versions(connection)))
    for version in missing:
        await connection.execute(files[version].read_text(encoding="utf-8"))
        await connection.execute("INSERT INTO migrations (version) VALUES ($1)", version)
    return [files[version].stem for version in missing]


async def migrate(database: Database) -> list[str]:
    """Returns the names of the migrations that it applied."""
    async with database.transaction() as connection:
        return await apply_migrations(connection)


async def check_schema(database: Database) -> None:
    async with database.connection() as connection:
        if await applied_versions(connection) != list(_files()):
            raise Misconfigured("The database schema is not up to date. Run `remnant migrate`.")


def _require_known(versions: Collection[int], holder: str) -> None:
    known = _files().keys()
    if newer := set(versions) - known:
        raise Misconfigured(
            f"The {holder} has schema version {max(newer)}, and this build knows only {max(known)}. Upgrade Remnant."
        )
