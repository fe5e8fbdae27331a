"""The files and the Postgres of `remnant backup` and `remnant restore`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from remnant_cli.database import with_database
from remnant_cli.environment import read_settings
from remnant_cli.locate import settings_for
from remnant_cli.maintenance.bars import bar
from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.postgres import Postgres
from remnant_cli.stack.progress import step
from remnant_cli.stack.supervisor import Supervisor
from remnant_core.errors import Conflicting, Invalid, Misconfigured
from remnant_core.maintenance.archive import Header, Reader
from remnant_core.maintenance.backup import back_up, restore
from remnant_core.settings import Settings

_STANDARD_STREAM = Path("-")


def run_backup(path: Path, data_dir: Path | None) -> Header:
    with _writing(path) as file, _postgres(data_dir, create=False) as settings, step("Copying Postgres"):
        return with_database(settings, lambda database: back_up(database, file))


def run_restore(path: Path, data_dir: Path | None) -> Header:
    with reading(path) as file:
        reader = Reader(file)
        with (
            _postgres(data_dir, create=True) as settings,
            bar("Restoring", len(reader.header.tables), "tables") as advance,
        ):
            with_database(settings, lambda database: restore(database, reader, advance))
    return reader.header


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == _STANDARD_STREAM else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise Invalid(f"Cannot read {path}: {error.strerror}.") from error
        yield file


@contextmanager
def _writing(path: Path) -> Iterator[BinaryIO]:
    """The file is its owner's alone, and has its name only once it is whole and on disk."""
    if path == _STANDARD_STREAM:
        if sys.stdout.isatty():
            raise Invalid("A backup is not text. Name a file, or send the output to one.")
        yield sys.stdout.buffer
        return
    if path.exists():
        raise Conflicting(f"{path} exists, and a backup replaces no file. Choose another name.")
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file)
            Path(draft).rename(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _postgres(data_dir: Path | None, *, create: bool) -> Iterator[Settings]:
    """On a stopped folder this starts Postgres alone. Other commands would migrate it, which neither of these may."""
    settings, folder = read_settings(), DataFolder(data_dir)
    if settings.database_url is not None:
        yield settings
    elif folder.published() is not None:
        with settings_for(data_dir) as published:
            yield published
    elif create or folder.postgres.exists():
        with folder.locked(), folder.sockets() as sockets, ExitStack() as resources, Supervisor(folder) as supervisor:
            postgres = Postgres(folder.postgres, sockets, resources)
            postgres.start(settings, supervisor)
            supervisor.wait_until(postgres.is_ready, "Postgres")
            yield read_settings({"REMNANT_DATABASE_URL": postgres.url})
    else:
        raise Misconfigured(f"{folder.path} holds no database. Give --data-dir, or set REMNANT_DATABASE_URL.")
