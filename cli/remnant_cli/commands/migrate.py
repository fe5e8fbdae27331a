"""`remnant migrate`."""

import typer

from remnant_cli.options import DataDir


def migrate(data_dir: DataDir = None) -> None:
    """Bring the database's schema up to date."""
    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_core.postgres.migrate import migrate as apply_migrations

    with settings_for(data_dir) as settings:
        applied = with_database(settings, apply_migrations)
    typer.echo(f"Applied {', '.join(applied)}." if applied else "The schema is up to date.")
