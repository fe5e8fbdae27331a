"""How a command finds the service that it acts on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from remnant_cli.environment import own_variables, read_settings
from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.stores import open_stores
from remnant_cli.stack.supervisor import Supervisor
from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.settings import Settings


class LocalService(Struct, frozen=True):
    url: str
    api_key: str


@contextmanager
def settings_for(data_dir: Path | None, *, start_stores: bool = True) -> Iterator[Settings]:
    """The settings of the deployment that a command is aimed at. The command's own variables always win.

    With REMNANT_DATABASE_URL and no data folder, that is the environment alone. Otherwise it is the `remnant up` of
    the folder. If that is stopped, its stores run for as long as the block does, without an API or workers.
    """
    settings, folder = read_settings(), DataFolder(data_dir)
    if data_dir is None and settings.database_url is not None:
        yield settings
    elif (variables := folder.published()) is not None:
        yield read_settings(variables | own_variables())
    elif start_stores and (folder.vectors if settings.database_url else folder.postgres).exists():
        with folder.locked(), Supervisor(folder) as supervisor, open_stores(folder, settings, supervisor) as stores:
            yield read_settings(stores)
    else:
        raise Misconfigured(
            f"No `remnant up` is running on {folder.path}. "
            "Start it, name its folder with --data-dir, or set REMNANT_DATABASE_URL."
        )


def local_service(data_dir: Path | None) -> LocalService:
    """The address of a running `remnant up`, and the admin key of its tenant `default`."""
    folder = DataFolder(data_dir)
    if (variables := folder.published()) is None:
        raise Unavailable(f"No `remnant up` is running on {folder.path}. Start it, or name its folder with --data-dir.")
    if (key := folder.read_key()) is None:
        raise Misconfigured(f"{folder.api_key} is missing. Start `remnant up` again to get a new key.")
    return LocalService(variables["REMNANT_API_URL"], key)
