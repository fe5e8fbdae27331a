"""Save an export. A file appears whole or not at all, so a failed run never replaces a good one."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from remnant_core.errors import Invalid, Unavailable
from remnant_core.transfer.lines import FIRST_LINE, LAST_LINE

_MARK = FIRST_LINE.partition(b",")[0]  # of any version


def save(chunks: Iterable[bytes], path: Path | None) -> int:
    """Returns the number of lines."""
    count, tail = 0, b""
    try:
        with _opened(path) as output:
            for chunk in chunks:
                output.write(chunk)
                count, tail = count + chunk.count(b"\n"), (tail + chunk)[-len(LAST_LINE) :]
            if tail != LAST_LINE:
                raise Unavailable("The export broke off before its last line. Run it again.")
            output.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Invalid(f"Cannot write {path or 'the export'}: {error.strerror}.") from None
    return count


@contextmanager
def _opened(path: Path | None) -> Iterator[IO[bytes]]:
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as output:
            yield output
    else:
        path = path.resolve()
        _require_replaceable(path)
        descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # for its owner alone
        try:
            with os.fdopen(descriptor, "wb") as output:
                yield output
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)


def _require_replaceable(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if (start := file.read(len(_MARK))) and start != _MARK:
                raise Invalid(f"{path} exists and is not an export, so it is not replaced. Name another file.")
