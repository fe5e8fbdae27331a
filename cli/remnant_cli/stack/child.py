"""One child process: how it is started, and what its log says when it has ended."""

import ctypes
import os
import pwd
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from remnant_cli import failures
from remnant_core.errors import Misconfigured, RemnantError, Unavailable

_PR_SET_PDEATHSIG = 1
_BACKGROUND_NICENESS = 10
_LOG_BYTES = 16 * 1024 * 1024


class Command(Struct, kw_only=True, frozen=True):
    name: str
    arguments: Sequence[str | Path]
    environment: Mapping[str, str] | None = None
    account: pwd.struct_passwd | None = None
    descriptors: Sequence[int] = ()
    stop_signal: signal.Signals = signal.SIGTERM
    background: bool = False  # gives the cores up to the others when they are scarce
    # Clears away what a killed predecessor left.
    before_start: Callable[[], None] | None = None


def python_module(module: str, *arguments: str | Path) -> list[str | Path]:
    # -P: a file in the user's working folder must not shadow a library.
    return [sys.executable, "-P", "-m", module, *arguments]


class Child:
    def __init__(self, command: Command, logs: Path) -> None:
        self.command = command
        self.log = logs / f"{command.name}.log"
        self.failures = 0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        command, account = self.command, self.command.account
        if command.before_start:
            command.before_start()
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            try:
                self.process = subprocess.Popen(
                    command.arguments,
                    env=command.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=command.descriptors,
                    # Ctrl-C then reaches the supervisor alone, which stops its children in order.
                    start_new_session=True,
                    preexec_fn=_preparation(command),
                    user=account.pw_uid if account else None,
                    group=account.pw_gid if account else None,
                    extra_groups=[] if account else None,
                    cwd="/" if account else None,
                )
            except OSError as error:
                hint = f" The user '{account.pw_name}' must be able to reach it." if account else ""
                raise Misconfigured(f"Cannot run {command.arguments[0]}: {error.strerror}.{hint}") from error
        self.started_at, self.restart_at = time.monotonic(), None

    def ending(self) -> str:
        status = self.process.returncode
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def failure(self) -> RemnantError:
        """Why the child ended, in its own words where it is one of Remnant's."""
        with self.log.open("rb") as log:
            log.seek(max(self._log_start, self.log.stat().st_size - 8192))
            lines = [line for line in log.read().decode(errors="replace").splitlines() if line.strip()]
        if own := [line.removeprefix(failures.PREFIX) for line in lines if line.startswith(failures.PREFIX)]:
            return (Misconfigured if self.process.returncode == failures.MISCONFIGURED else Unavailable)(own[-1])
        telling = [line for line in lines if "FATAL" in line or "error:" in line] or lines
        last_words = f": {telling[-1].strip()[:300]}" if telling else ""
        return Unavailable(f"{self.command.name} {self.ending()}{last_words} (see {self.log})")

    def trim_log(self) -> None:
        """The child appends, so its log can be emptied under it."""
        if self.log.exists() and self.log.stat().st_size > _LOG_BYTES:
            shutil.copyfile(self.log, self.log.with_suffix(".log.1"))
            os.truncate(self.log, 0)
            self._log_start = 0


def _preparation(command: Command) -> Callable[[], None]:
    """What the child does before its program starts."""
    # Only Linux offers this. Elsewhere a killed supervisor's children run on until the next start stops them.
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None

    def prepare() -> None:
        if prctl:
            prctl(_PR_SET_PDEATHSIG, int(command.stop_signal))
        if command.background:
            # Where Linux shares the cores out by session, only the session's own niceness counts.
            with suppress(OSError):
                os.nice(_BACKGROUND_NICENESS)
                Path("/proc/self/autogroup").write_bytes(b"%d" % _BACKGROUND_NICENESS)

    return prepare
