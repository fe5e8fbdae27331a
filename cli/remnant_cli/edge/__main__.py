"""`python -m remnant_cli.edge --socket S --folder D`, with REMNANT_DATABASE_URL naming the checkpoints' database."""

import argparse
import asyncio
import fcntl
import os
import signal
import socket
import sys
from pathlib import Path

import uvicorn
import uvloop

from remnant_cli.edge.durability import Durability
from remnant_cli.edge.routes import Routes
from remnant_cli.edge.shards import Shards

_KEEP_ALIVE_SECONDS = 3600


async def _serve(folder: Path, address: Path, flush_seconds: float) -> None:
    running = folder / "running"
    shards = Shards(folder)
    durability = Durability(shards, os.environ.get("REMNANT_DATABASE_URL") or None)
    await durability.recover(stopped_cleanly=not running.exists())
    with running.open("wb") as mark:
        os.fsync(mark.fileno())
    config = uvicorn.Config(
        Routes(shards),
        interface="asgi3",
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    # Once it has stopped, uvicorn raises the signal again for the handler that it found. The last flush comes after.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, server.handle_exit)
    # A flush that fails ends the process, and the next start goes back to the last one that did not.
    async with asyncio.TaskGroup() as tasks:
        flushing = tasks.create_task(durability.keep_flushing(flush_seconds))
        await server.serve([_listen(address)])
        flushing.cancel()
    await durability.flush()
    running.unlink(missing_ok=True)


def _listen(address: Path) -> socket.socket:
    address.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(address))
    return listener


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m remnant_cli.edge")
    parser.add_argument("--socket", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--flush-seconds", type=float, default=5)
    options = parser.parse_args()
    # The socket takes no key, so only its owner may reach it.
    os.umask(0o077)
    options.folder.mkdir(parents=True, exist_ok=True)
    with (options.folder / "lock").open("wb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"Another process has the vectors in {options.folder} open. Stop it first.")
        uvloop.run(_serve(options.folder, options.socket, options.flush_seconds))
        options.socket.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
