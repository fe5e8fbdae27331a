"""Progress on standard error: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from remnant_cli.stack.progress import say

_SECONDS_A_LINE = 10


@contextmanager
def bar(title: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes how many more are done."""
    if sys.stderr.isatty():
        columns = title, BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn(elapsed_when_finished=True)
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty()) as progress:
            task = progress.add_task(title, total=total)
            yield lambda count: progress.advance(task, count)
        return

    done, said_at = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, said_at
        done += count
        if time.monotonic() - said_at > _SECONDS_A_LINE:
            said_at = time.monotonic()
            say(f"{title}: {done}/{total} {unit}")

    yield advance
    say(f"{title}: {done}/{total} {unit}")
