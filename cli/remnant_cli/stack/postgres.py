"""The embedded Postgres: durable, and reachable only through a socket in a private folder."""

import os
import pwd
import shutil
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from remnant_cli.stack.child import Command
from remnant_cli.stack.leftovers import is_alive
from remnant_cli.stack.programs import fetch_package
from remnant_cli.stack.progress import step
from remnant_cli.stack.supervisor import Supervisor
from remnant_core.errors import Misconfigured
from remnant_core.settings import Settings

_MAJOR = "18"
_ROLE = "remnant"
_DESCRIPTORS = Path("/proc/self/fd")
_OPTIONS = {
    "listen_addresses": "",
    "port": "5432",
    "fsync": "on",
    "synchronous_commit": "on",
    "max_connections": "200",
    # A reused WAL file would keep the bytes of what was erased.
    "wal_recycle": "off",
    # Compiling a query takes longer than any of Remnant's takes to run.
    "jit": "off",
    # Statements and the details of errors can quote memories.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}
# The user's PG* variables and locale are meant for other servers.
_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}


class Postgres:
    def __init__(self, data: Path, sockets: Path, resources: ExitStack) -> None:
        self._data = data
        self._sockets = sockets / "pg"
        self._resources = resources
        self._account = _unprivileged_account() if os.geteuid() == 0 else None
        self._descriptors: list[int] = []
        self.url = f"postgresql://{_ROLE}@/postgres?host={self._sockets}&port=5432&sslmode=disable"

    def start(self, settings: Settings, supervisor: Supervisor) -> None:
        version = self._data / "PG_VERSION"
        # Only the major version that made a data directory can read it.
        major = version.read_text().strip() if version.exists() else _MAJOR
        own = settings.postgres_bin_dir
        programs = own.expanduser().resolve() if own else fetch_package("postgresql", major, settings, supervisor)
        if not version.exists():
            with step("Creating the database"):
                self._create(programs, supervisor)
        options = {**_OPTIONS, "unix_socket_directories": self._hand_over(self._sockets)}
        flags = [f"--{name}={value}" for name, value in options.items()]
        supervisor.start(
            Command(
                name="postgres",
                arguments=[programs / "postgres", "-D", self._hand_over(self._data), *flags],
                environment=_ENVIRONMENT,
                account=self._account,
                descriptors=self._descriptors,
                # Its "fast" shutdown. SIGTERM would wait for every client to leave.
                stop_signal=signal.SIGINT,
                before_start=self._remove_stale_locks,
            )
        )

    def is_ready(self) -> bool:
        """Reads the status line of the pid file, as pg_ctl does."""
        return [line.strip() for line in self._pid_file()[7:8]] == ["ready"]

    def _create(self, programs: Path, supervisor: Supervisor) -> None:
        # An interrupted initdb must not leave what looks like a database.
        draft = self._data.with_name(self._data.name + ".new")
        shutil.rmtree(draft, ignore_errors=True)
        flags = [f"--username={_ROLE}", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--no-locale"]
        supervisor.run(
            Command(
                name="initdb",
                arguments=[programs / "initdb", "-D", self._hand_over(draft), *flags],
                environment=_ENVIRONMENT,
                account=self._account,
                descriptors=self._descriptors,
            )
        )
        draft.rename(self._data)

    def _hand_over(self, folder: Path) -> str:
        """Give a folder to the account that runs Postgres, and return the path by which it gets there.

        Under root that is an inherited descriptor, so that the folders above it, such as root's home, stay closed.
        """
        folder.mkdir(mode=0o700, exist_ok=True)
        if self._account is None:
            return str(folder)
        if folder.stat().st_uid != self._account.pw_uid:
            try:
                for path in (*folder.rglob("*"), folder):
                    os.chown(path, self._account.pw_uid, self._account.pw_gid, follow_symlinks=False)
            except OSError as error:
                raise Misconfigured(
                    f"Postgres refuses to run as root, and {folder} cannot be given to '{self._account.pw_name}' "
                    f"({error.strerror}). Run as an ordinary user, or use another --data-dir."
                ) from error
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        self._resources.callback(os.close, descriptor)
        self._descriptors.append(descriptor)
        return f"{_DESCRIPTORS}/{descriptor}"

    def _pid_file(self) -> list[str]:
        try:
            return (self._data / "postmaster.pid").read_text(errors="replace").splitlines()
        except FileNotFoundError:
            return []

    def _remove_stale_locks(self) -> None:
        """Postgres takes a zombie, or a stranger with its old pid, for a running server, and refuses to start.

        Its shared memory still keeps it from starting while a backend of the old server lives.
        """
        with suppress(psutil.Error, ValueError, IndexError):
            owner = psutil.Process(int(self._pid_file()[0]))
            if is_alive(owner) and Path(owner.cwd()) == self._data:
                raise Misconfigured(f"Another Postgres (process {owner.pid}) is running on {self._data}. Stop it.")
        for path in (self._data / "postmaster.pid", *self._sockets.iterdir()):
            path.unlink(missing_ok=True)


def _unprivileged_account() -> pwd.struct_passwd:
    if _DESCRIPTORS.is_dir():
        with suppress(KeyError):
            return pwd.getpwnam("nobody")
    raise Misconfigured(
        "Postgres refuses to run as root, and this system lacks /proc or the user 'nobody'. "
        "Run as an ordinary user, or set REMNANT_DATABASE_URL."
    )
