"""A record of the running children, so that the next start can stop those that outlived their supervisor."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

from remnant_cli.stack.child import Child
from remnant_cli.stack.folder import write_private

_GRACE_SECONDS = 5


class ProcessRecord(msgspec.Struct, frozen=True):
    name: str
    pid: int
    created_at: float  # tells the child from a later process with the same pid
    stop_signal: int


def record_children(path: Path, children: Iterable[Child]) -> None:
    records = []
    for child in children:
        if child.process.returncode is None:
            with suppress(psutil.Error):
                created_at = psutil.Process(child.process.pid).create_time()
                records.append(
                    ProcessRecord(child.command.name, child.process.pid, created_at, child.command.stop_signal)
                )
    write_private(path, msgspec.json.encode(records))


def read_records(path: Path) -> list[ProcessRecord]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[ProcessRecord])
    except (FileNotFoundError, msgspec.DecodeError):
        # A power cut can leave the file empty, and leaves no process.
        return []


def stop_leftovers(path: Path) -> None:
    """Call this only while holding the data folder's lock."""
    processes = []
    for record in read_records(path):
        with suppress(psutil.Error):
            process = psutil.Process(record.pid)
            # The reported time moves a little when the clock is adjusted.
            if abs(process.create_time() - record.created_at) < 2:
                processes += [process, *process.children(recursive=True)]
                process.send_signal(record.stop_signal)
                process.resume()
    for process in _survivors(processes):
        with suppress(psutil.Error):
            process.kill()
    _survivors(processes)


def is_alive(process: psutil.Process) -> bool:
    """In a container with no init process, an orphan that has ended stays a zombie for good."""
    try:
        # A killed process shows as a zombie while its other threads still hold its port and files.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


def _survivors(processes: list[psutil.Process]) -> list[psutil.Process]:
    deadline = time.monotonic() + _GRACE_SECONDS
    while (processes := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return processes
