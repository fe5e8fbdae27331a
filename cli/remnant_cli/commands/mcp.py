"""`remnant mcp` and `remnant connect`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode, urlsplit

import typer

from remnant_cli.mcp import clients
from remnant_cli.mcp.project import project_id
from remnant_cli.options import DataDir
from remnant_core.errors import Invalid

if TYPE_CHECKING:
    from remnant_api.mcp.connection import Connection

User = Annotated[str | None, typer.Option(help="The user. Memories are then private to them by default.")]
Graph = Annotated[bool, typer.Option("--graph", help="Also offer the nine knowledge-graph tools.")]


def mcp(
    agent: Annotated[
        str | None, typer.Option(envvar="REMNANT_AGENT_ID", help="The agent.", show_default="the key's, or default")
    ] = None,
    user: User = None,
    project: Annotated[str | None, typer.Option(help="The project, whose agents share their memories.")] = None,
    graph: Graph = False,
    data_dir: DataDir = None,
) -> None:
    """Serve MCP on standard input and output, for a client that starts this command."""
    import asyncio

    from remnant_cli.mcp.relay import serve

    if not asyncio.run(serve(data_dir, _connection(agent, user, project, graph))):
        raise typer.Exit(1)


def connect(
    client: Annotated[
        clients.Client | None, typer.Argument(help="The client.", show_default="all", case_sensitive=False)
    ] = None,
    agent: Annotated[str | None, typer.Option(help="The agent.", show_default="the client's name")] = None,
    user: User = None,
    project: Annotated[str | None, typer.Option(help="The project.", show_default="this repository")] = None,
    graph: Graph = False,
    url: Annotated[
        str | None, typer.Option(help="Call the service at this address, and not the local one through `remnant mcp`.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Print the MCP configuration of Claude Code, Codex, Cursor or OpenCode for this repository."""
    if url is None and data_dir is None:
        url = os.environ.get("REMNANT_API_URL") or None
    project = project_id(Path.cwd()) if project is None else project
    for one in [client] if client else clients.Client:
        connection = _connection(one.value if agent is None else agent, user, project, graph)
        if url is None:
            text = clients.for_command(one, _command(connection, data_dir))
        else:
            text = clients.for_address(one, _address(url, connection))
        # For one client, standard output is the file alone.
        typer.echo(f"# {one}: put this in {clients.FILES[one]}", err=client is not None)
        typer.echo(text if client else f"{text}\n")
    if url is not None:
        typer.echo("# Set REMNANT_API_KEY where the client starts.", err=True)


def _connection(agent: str | None, user: str | None, project: str | None, graph: bool) -> "Connection":
    from remnant_api.mcp.connection import Connection
    from remnant_api.reading import read_value

    return read_value({"agent_id": agent, "user_id": user, "project_id": project, "graph": graph}, Connection)


def _command(connection: "Connection", data_dir: Path | None) -> list[str]:
    """By its whole path, since clients are seldom started with this environment active."""
    script = Path(sys.executable).with_name("remnant")
    command = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "remnant_cli"]
    options = {"agent": connection.agent_id, "user": connection.user_id, "project": connection.project_id}
    options["data-dir"] = str(data_dir.expanduser().resolve()) if data_dir else None
    flags = [part for name, value in options.items() if value is not None for part in (f"--{name}", value)]
    return [*command, "mcp", *flags, *(["--graph"] if connection.graph else [])]


def _address(url: str, connection: "Connection") -> str:
    import msgspec

    try:
        parts = urlsplit(url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.username:
        raise Invalid("The service's address should look like https://memory.example.com, with no query or password.")
    root = parts.path.rstrip("/").removesuffix("/mcp").removesuffix("/api/v1")
    query = {name: "true" if value is True else value for name, value in msgspec.to_builtins(connection).items()}
    return f"{parts.scheme}://{parts.netloc}{root}/mcp?{urlencode(query)}"
