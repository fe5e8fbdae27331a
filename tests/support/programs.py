"""The operators' programs that the tests run: from PATH, or else from conda-forge, fetched once as Postgres is."""

import os
import shutil
import subprocess
import sys

import pytest

from remnant_cli.stack.programs import COMPLETE, cache_folder
from remnant_core.settings import Settings

# Debian's docker-compose is version 1, which cannot read compose.yaml, so PATH is not searched for it.
_FETCHED = {"docker-compose": ("docker-compose", "5"), "helm": ("kubernetes-helm", "4")}
_DEBIAN = {"pgbouncer": "pgbouncer", "promtool": "prometheus (promtool, from Debian 13)"}


def program(name):
    """Its path. Skips the calling test if there is none."""
    on_path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if on_path and name != "docker-compose":
        return on_path
    if name in _DEBIAN:
        pytest.skip(f"{name} is not installed. Debian's package is {_DEBIAN[name]}.")
    return fetched(*_FETCHED[name]) / name


def fetched(package, major):
    """The folder of a conda package's programs."""
    prefix = cache_folder(Settings()) / "programs" / f"{package}-{major}"
    if not (prefix / COMPLETE).exists():
        command = [sys.executable, "-m", "remnant_cli.stack.install", package, major, prefix]
        if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
            pytest.skip(f"{package} could not be fetched: {result.stderr[-500:]}")
    return prefix / "bin"


def postgres_programs():
    return Settings().postgres_bin_dir or fetched("postgresql", "18")
