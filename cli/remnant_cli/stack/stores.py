"""Start each store for which the user has set no URL."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from remnant_cli.database import with_database
from remnant_cli.environment import read_settings
from remnant_cli.stack.child import Command, python_module
from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.postgres import Postgres
from remnant_cli.stack.programs import fetch_package
from remnant_cli.stack.supervisor import Supervisor
from remnant_core.postgres.migrate import migrate
from remnant_core.settings import Settings

_VALKEY_MAJOR = "9"


@contextmanager
def open_stores(
    folder: DataFolder, settings: Settings, supervisor: Supervisor, meanwhile: Callable[[], None] | None = None
) -> Iterator[dict[str, str]]:
    """Yields the variables that lead to the stores, once all are ready and the schema is up to date."""
    with ExitStack() as resources:
        sockets = resources.enter_context(folder.sockets())
        resources.callback(supervisor.stop_all)
        postgres, valkey, edge = None, sockets / "valkey.sock", sockets / "edge.sock"
        variables: dict[str, str] = {}
        if settings.database_url is None:
            postgres = Postgres(folder.postgres, sockets, resources)
            postgres.start(settings, supervisor)
            variables["REMNANT_DATABASE_URL"] = postgres.url
        if settings.redis_url is None:
            supervisor.start(_valkey(valkey, settings, supervisor))
            variables["REMNANT_REDIS_URL"] = f"unix://{valkey}"
        if postgres:
            supervisor.wait_until(postgres.is_ready, "Postgres")
        with_database(read_settings(variables), migrate)
        # Edge comes after the schema: at its start it rewinds the checkpoints of what it had not flushed.
        if settings.qdrant_url is None:
            supervisor.start(_edge(edge, folder, os.environ | variables))
            variables["REMNANT_QDRANT_URL"] = f"unix://{edge}"
        if meanwhile:
            meanwhile()
        if settings.redis_url is None:
            supervisor.wait_until(partial(_accepts, valkey), "Valkey")
        if settings.qdrant_url is None:
            supervisor.wait_until(partial(_accepts, edge), "Qdrant Edge")
        yield variables


def _valkey(path: Path, settings: Settings, supervisor: Supervisor) -> Command:
    own = settings.valkey_program
    program = (
        own.expanduser()
        if own
        else fetch_package("valkey-server", _VALKEY_MAJOR, settings, supervisor) / "valkey-server"
    )
    listen = ["--port", "0", "--unixsocket", str(path), "--unixsocketperm", "600"]
    # It only wakes workers, so nothing in it is worth saving.
    forget = ["--save", "", "--appendonly", "no", "--dir", str(path.parent)]
    return Command(name="valkey", arguments=[program, *listen, *forget], environment={"LC_ALL": "C"})


def _edge(path: Path, folder: DataFolder, environment: dict[str, str]) -> Command:
    return Command(
        name="edge",
        arguments=python_module("remnant_cli.edge", "--folder", folder.vectors, "--socket", path),
        environment=environment,
        before_start=partial(path.unlink, missing_ok=True),
    )


def _accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex(str(path)) == 0
