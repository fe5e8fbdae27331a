"""What the stack is doing, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def say(line: str) -> None:
    # A closed terminal or pipe must not keep the supervisor from its children.
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


@contextmanager
def step(title: str) -> Iterator[None]:
    """A spinner with the time so far on a terminal, and a plain line anywhere else."""
    if not sys.stderr.isatty():
        say(f"{title} ...")
        yield
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(finished_text="[green]✓"), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(title, total=1)
        yield
        progress.advance(task)
