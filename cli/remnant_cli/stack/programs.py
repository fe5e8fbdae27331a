"""Where Postgres and Valkey come from: the user's own, or conda-forge's, fetched once into a cache."""

import os
from pathlib import Path

import platformdirs

from remnant_cli.stack.child import Command, python_module
from remnant_cli.stack.progress import step
from remnant_cli.stack.supervisor import Supervisor
from remnant_core.settings import Settings

# Written last, so that an interrupted download is never taken for a whole one.
COMPLETE = ".complete"


def cache_folder(settings: Settings) -> Path:
    if settings.cache_dir:
        return settings.cache_dir.expanduser().resolve()
    # Root runs Postgres as another user, who cannot enter root's home.
    return platformdirs.site_cache_path("remnant") if os.geteuid() == 0 else platformdirs.user_cache_path("remnant")


def fetch_package(package: str, major: str, settings: Settings, supervisor: Supervisor) -> Path:
    """The folder of the package's programs."""
    prefix = cache_folder(settings) / "programs" / f"{package}-{major}"
    if not (prefix / COMPLETE).exists():
        with step(f"Downloading {package} {major} (once)"):
            supervisor.run(
                Command(name="download", arguments=python_module("remnant_cli.stack.install", package, major, prefix))
            )
    return prefix / "bin"
