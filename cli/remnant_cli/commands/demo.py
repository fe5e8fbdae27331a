"""`remnant demo`."""

from typing import Annotated

import typer

from remnant_cli.options import DataDir


def demo(
    data_dir: DataDir = None,
    keep: Annotated[bool, typer.Option("--keep", help="Leave the demo's agent in place, to look into.")] = False,
) -> None:
    """Show a fact change, and the prompt before and after, on a running `remnant up`."""
    from remnant import Remnant, RemnantError
    from remnant_cli.demo import run_demo
    from remnant_cli.locate import local_service
    from remnant_core.errors import Unavailable

    service = local_service(data_dir)
    try:
        with Remnant(service.url, service.api_key) as client:
            run_demo(client, keep=keep)
    except RemnantError as error:
        raise Unavailable(str(error)) from error
