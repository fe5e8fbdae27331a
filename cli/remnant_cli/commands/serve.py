"""`remnant api` and `remnant worker`: the production processes."""

from typing import Annotated

import typer

from remnant_cli.options import DataDir, Port


def api(data_dir: DataDir = None, port: Port = None) -> None:
    """Serve the HTTP API, as set by REMNANT_* variables."""
    from remnant_cli.locate import settings_for
    from remnant_cli.stack.port import check_port

    with settings_for(data_dir, start_stores=False) as found:
        settings = found.model_copy(update={"port": port or found.port})
        check_port(settings.host, settings.port)

        from remnant_api.server import serve

        serve(settings)


def worker(
    data_dir: DataDir = None,
    stages: Annotated[
        str | None, typer.Option(help="Run only these, from parse,embed,link,consolidate.", show_default="all")
    ] = None,
) -> None:
    """Run one worker, as set by REMNANT_* variables."""
    from remnant_cli.locate import settings_for

    with settings_for(data_dir, start_stores=False) as settings:
        from remnant_worker.server import serve

        serve(settings if stages is None else settings.model_copy(update={"worker_stages": stages}))
