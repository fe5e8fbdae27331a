"""`remnant dashboard`."""

import typer

from remnant_cli.options import DataDir


def dashboard(data_dir: DataDir = None) -> None:
    """Print a link that signs a browser in to the dashboard. It works once, within an hour."""
    from remnant_cli.client import client_for, find_service
    from remnant_core.auth.sign_ins import link_to

    with client_for(data_dir) as client:
        code = client.request("POST", "/dashboard/links", idempotent=True)["secret"]
    typer.echo(link_to(find_service(data_dir).url, code))
