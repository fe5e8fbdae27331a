"""Starts children, starts them again when they die, and stops them in order."""

import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NoReturn, Self, TypeVar

from remnant_cli import failures
from remnant_cli.stack.child import Child, Command
from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.leftovers import record_children, stop_leftovers
from remnant_cli.stack.progress import say
from remnant_core.errors import Unavailable

Sign = TypeVar("Sign")

_FIRST_DELAY_SECONDS = 0.25
_LONGEST_DELAY_SECONDS = 15
# A child that lasted this long was healthy, and its back-off starts afresh.
_STEADY_SECONDS = 30
_TRIES_AT_START = 4
_READY_SECONDS = 600
_STOP_SECONDS = 15


class Stopped(BaseException):
    """A signal asked for the end."""


class Supervisor:
    """Has no thread of its own: it looks after its children whenever its caller waits. Needs the folder's lock."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._children: list[Child] = []
        self._serving = False
        self._signalled = False

    def __enter__(self) -> Self:
        stop_leftovers(self._folder.processes)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_all()

    def stop_on_signals(self) -> None:
        def note(*_: object) -> None:
            self._signalled = True

        signal.signal(signal.SIGINT, note)
        signal.signal(signal.SIGTERM, note)
        # Under nohup, a closed terminal is no reason to stop.
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, note)

    def start(self, command: Command) -> Child:
        self._children.append(child := Child(command, self._folder.logs))
        self._record()
        return child

    def run(self, command: Command) -> None:
        """Run a step to its end, once."""
        step = self.start(command)
        while step.process.poll() is None:
            self._tend(but=step)
            time.sleep(0.02)
        self._children.remove(step)
        if step.process.returncode:
            raise step.failure()

    def wait_until(self, ready: Callable[[], Sign | None], what: str) -> Sign:
        deadline = time.monotonic() + _READY_SECONDS
        while not (sign := ready()):
            if time.monotonic() > deadline:
                raise Unavailable(f"{what} did not become ready. See the logs in {self._folder.logs}.")
            self._tend()
            time.sleep(0.05)
        return sign

    def watch(self) -> NoReturn:
        """From here on only a signal or a misconfigured child ends the service."""
        self._serving = True
        while True:
            self._tend()
            time.sleep(0.2)

    def stop(self, children: Iterable[Child], extra_seconds: float = 0) -> None:
        stopping = [child for child in children if child in self._children]
        for child in stopping:
            child.process.send_signal(child.command.stop_signal)
        deadline = time.monotonic() + _STOP_SECONDS + extra_seconds
        for child in stopping:
            try:
                child.process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.process.kill()
                child.process.wait()
            self._children.remove(child)

    def stop_all(self) -> None:
        """Last started, first stopped: each child can finish its work on those that it depends on."""
        for child in self._children[::-1]:
            self.stop([child])
        self._folder.processes.unlink(missing_ok=True)

    def _tend(self, but: Child | None = None) -> None:
        if self._signalled:
            raise Stopped
        for child in self._children:
            with suppress(OSError):  # a full disk is no reason to stop watching
                child.trim_log()
            if child is but or child.process.poll() is None:
                continue
            if child.restart_at is None:
                self._plan_restart(child)
            elif time.monotonic() >= child.restart_at:
                child.start()
                with suppress(OSError):
                    self._record()

    def _plan_restart(self, child: Child) -> None:
        now = time.monotonic()
        child.failures = 1 if self._serving and now - child.started_at > _STEADY_SECONDS else child.failures + 1
        hopeless = not self._serving and child.failures >= _TRIES_AT_START
        if hopeless or child.process.returncode == failures.MISCONFIGURED:
            raise child.failure()
        delay = min(_FIRST_DELAY_SECONDS * 2 ** min(child.failures - 1, 16), _LONGEST_DELAY_SECONDS)
        child.restart_at = now + delay
        if self._serving:
            say(f"{child.command.name} {child.ending()}; restarting it in {delay:g} s (see {child.log})")

    def _record(self) -> None:
        record_children(self._folder.processes, self._children)
