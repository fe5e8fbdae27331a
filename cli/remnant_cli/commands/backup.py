"""`remnant backup`, `remnant restore` and `remnant ledger`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from remnant_cli.options import DataDir

if TYPE_CHECKING:
    from remnant_core.erasure.ledger import Applied
    from remnant_core.postgres.database import Database

ledger = typer.Typer(help="Keep erasures and revocations, and make them again after a restore.", no_args_is_help=True)


def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or - for standard output.")], data_dir: DataDir = None
) -> None:
    """Write every tenant's memories and keys to a file, as they are at one moment. The service may be running."""
    from remnant_cli.maintenance.backup import run_backup

    typer.echo(f"Backed up as of {run_backup(file, data_dir).taken_at:%FT%TZ}.", err=True)


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or - for standard input.")], data_dir: DataDir = None
) -> None:
    """Load a backup into a new database or data folder."""
    from remnant_cli.maintenance.backup import run_restore

    taken_at = run_restore(file, data_dir).taken_at
    typer.echo(f"Restored as of {taken_at:%FT%TZ}. Next: `remnant ledger apply`, `remnant rebuild`, `remnant verify`.")


@ledger.command()
def export(
    since: Annotated[str | None, typer.Option(help="Leave out what came before this time.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Print the ledger as JSON Lines. It holds ids and times only."""
    import msgspec

    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_core.erasure.ledger import list_entries
    from remnant_core.errors import Invalid
    from remnant_core.postgres.migrate import check_schema
    from remnant_core.times import parse_time

    try:
        start = None if since is None else parse_time(since)
    except Invalid as error:
        raise typer.BadParameter(str(error), param_hint="--since") from error

    async def work(database: "Database") -> list[bytes]:
        await check_schema(database)
        return [msgspec.json.encode(entry) + b"\n" async for entry in list_entries(database, start)]

    with settings_for(data_dir) as settings:
        sys.stdout.buffer.writelines(with_database(settings, work))


@ledger.command()
def apply(
    files: Annotated[list[Path], typer.Argument(help="Exported ledgers, or - for standard input.")],
    data_dir: DataDir = None,
) -> None:
    """Erase and revoke again what a restore has brought back. Run it before the service starts."""
    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_cli.maintenance.backup import reading
    from remnant_core.erasure.ledger import apply_entries, read_entries
    from remnant_core.postgres.migrate import check_schema

    entries = []
    for path in files:
        with reading(path) as file:
            entries += read_entries(file, str(path))

    async def work(database: "Database") -> "Applied":
        await check_schema(database)
        return await apply_entries(database, entries)

    with settings_for(data_dir) as settings:
        done = with_database(settings, work)
    typer.echo(f"Episodes erased: {done.episodes}. Facts erased: {done.facts}. Keys revoked: {done.keys}.")
