"""Install one conda package. This is a process of its own, because py-rattler often crashes at interpreter exit."""

import asyncio
import fcntl
import os
import shutil
import sys
import traceback
from pathlib import Path

import rattler

from remnant_cli import failures
from remnant_cli.environment import read_settings
from remnant_cli.stack.programs import COMPLETE

_OWN_PROGRAMS = {"postgresql": "REMNANT_POSTGRES_BIN_DIR", "valkey-server": "REMNANT_VALKEY_PROGRAM"}


async def _download(spec: str, prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        [read_settings().conda_channel],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


def _install(spec: str, prefix: Path) -> None:
    # When root installs Postgres, another user runs it.
    os.umask(0o022)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    downloads = prefix.with_name("downloads")
    with prefix.with_name("lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / COMPLETE).exists():
            return
        # A package has its path written into it, so it cannot be installed elsewhere and then moved here.
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            asyncio.run(_download(spec, prefix, downloads))
        finally:
            shutil.rmtree(downloads, ignore_errors=True)
        (prefix / COMPLETE).touch()


def main(package: str, major: str, prefix: str) -> int:
    try:
        _install(f"{package} {major}.*", Path(prefix))
    except OSError as error:
        reason = f"Cannot write to {Path(prefix).parent} ({error.strerror}). Set REMNANT_CACHE_DIR to another folder"
    except Exception:  # rattler's errors share no base class
        traceback.print_exc()
        reason = f"Could not download {package} {major}. Check the network and REMNANT_CONDA_CHANNEL"
    else:
        return 0
    print(f"{failures.PREFIX}{reason}, or set {_OWN_PROGRAMS[package]} to use your own.", file=sys.stderr, flush=True)
    return 1


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
