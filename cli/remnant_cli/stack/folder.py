"""The data folder: its layout, its lock, and what a running `remnant up` tells other commands."""

import fcntl
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import platformdirs

from remnant_core.errors import Conflicting, Misconfigured

# A socket's path holds about 100 bytes, and goes unquoted into URLs and Postgres's comma-separated settings.
_FIT_FOR_SOCKETS = re.compile(r"[A-Za-z0-9_./-]{1,76}")
_SOCKETS_PREFIX = "remnant-sockets-"


def write_private(path: Path, content: bytes) -> None:
    """Readers see the old content or the new, and only the owner can read either."""
    draft = path.with_name(path.name + ".new")
    draft.unlink(missing_ok=True)
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    draft.replace(path)


class DataFolder:
    def __init__(self, path: Path | None) -> None:
        self.path = (path or platformdirs.user_data_path("remnant")).expanduser().resolve()
        self.api_key = self.path / "api-key"
        self.postgres = self.path / "postgres"
        self.vectors = self.path / "vectors"
        self.logs = self.path / "logs"
        self._run = self.path / "run"
        self.processes = self._run / "processes.json"
        self._lock = self._run / "lock"
        self._settings = self._run / "settings.json"
        self._sockets = self._run / "sockets"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel drops the lock with its holder, so a killed process leaves none behind."""
        with ExitStack() as stack:
            try:
                for folder in (self.path, self._run, self.logs, self.vectors):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = stack.enter_context(self._lock.open("a"))
            except OSError as error:
                raise Misconfigured(
                    f"Cannot use {self.path} as the data folder ({error.strerror}). Choose another with --data-dir."
                ) from error
            # Another command holds the lock for an instant when it looks whether the service is running.
            for _ in range(10):
                if _try_lock(lock.fileno(), fcntl.LOCK_EX):
                    break
                time.sleep(0.03)
            else:
                raise Conflicting(
                    f"Another `remnant` process is using {self.path}. Stop it, or use another --data-dir."
                )
            self._settings.unlink(missing_ok=True)
            stack.callback(self._settings.unlink, missing_ok=True)
            yield

    @contextmanager
    def sockets(self) -> Iterator[Path]:
        """An empty folder that only this user can enter. Where the data folder's path will not do, it is a link."""
        self._remove_sockets()
        if _FIT_FOR_SOCKETS.fullmatch(str(self._sockets)):
            self._sockets.mkdir(mode=0o700)
        else:
            self._sockets.symlink_to(tempfile.mkdtemp(prefix=_SOCKETS_PREFIX, dir="/tmp"))
        try:
            yield self._sockets.resolve()
        finally:
            self._remove_sockets()

    def _remove_sockets(self) -> None:
        target = self._sockets.resolve()
        if target == self._sockets or target.name.startswith(_SOCKETS_PREFIX):
            shutil.rmtree(target, ignore_errors=True)
        self._sockets.unlink(missing_ok=True)

    def publish(self, variables: Mapping[str, str]) -> None:
        write_private(self._settings, msgspec.json.encode(variables))

    def published(self) -> dict[str, str] | None:
        """The variables of the `remnant up` that is running here, if one is."""
        try:
            with self._lock.open() as lock:
                if _try_lock(lock.fileno(), fcntl.LOCK_SH):
                    return None
            return msgspec.json.decode(self._settings.read_bytes(), type=dict[str, str])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except PermissionError as error:
            raise Misconfigured(f"{self.path} belongs to another user. Run the command as that user.") from error

    def read_key(self) -> str | None:
        return self.api_key.read_text().strip() if self.api_key.exists() else None


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
