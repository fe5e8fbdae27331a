"""`remnant up`."""

from typing import Annotated

import typer

from remnant_cli.options import DataDir, Port


def up(
    data_dir: DataDir = None,
    port: Port = None,
    workers: Annotated[int, typer.Option(min=0, max=64, help="How many worker processes to run.")] = 1,
) -> None:
    """Run the whole service in the foreground, on loopback. Needs no Docker and no API key."""
    from remnant_cli.environment import read_settings
    from remnant_cli.stack.folder import DataFolder
    from remnant_cli.stack.service import run_service

    run_service(DataFolder(data_dir), read_settings({"REMNANT_PORT": str(port)} if port else None), workers)
