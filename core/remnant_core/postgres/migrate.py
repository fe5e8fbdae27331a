"""Apply the numbered SQL files, once each, however many processes start together."""

from pathlib import Path

import asyncpg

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


async def _missing(connection: Connection) -> dict[int, Path]:
    files = _files()
    applied = {row["version"] for row in await connection.fetch("SELECT version FROM migrations")}
    if newer := applied - files.keys():
        raise Misconfigured(
            f"The database has schema version {max(newer)}, and this build knows only {max(files)}. Upgrade Remnant."
        )
    return {version: path for version, path in files.items() if version not in applied}


async def migrate(database: Database) -> list[str]:
    """Returns the names of the migrations that it applied."""
    async with database.transaction() as connection:
        # A transaction's lock, not a session's, so that it cannot be stranded behind a pooler.
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _LOCK)
        await connection.execute(_CREATE_HISTORY)
        missing = await _missing(connection)
        for version, path in missing.items():
            await connection.execute(path.read_text(encoding="utf-8"))
            await connection.execute("INSERT INTO migrations (version) VALUES ($1)", version)
    return [path.stem for path in missing.values()]


async def check_schema(database: Database) -> None:
    async with database.connection() as connection:
        try:
            current = not await _missing(connection)
        except asyncpg.UndefinedTableError:
            current = False
    if not current:
        raise Misconfigured("The database schema is not up to date. Run `remnant migrate`.")
