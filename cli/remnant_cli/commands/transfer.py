"""`remnant export` and `remnant import`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from remnant_cli.options import DataDir
from remnant_cli.stack.progress import say, step

Tenant = Annotated[str | None, typer.Option(help="The tenant.", show_default="that of REMNANT_API_KEY, or default")]
_STANDARD = Path("-")


def export(
    file: Annotated[Path, typer.Argument(help="Where to write.", show_default="standard output")] = _STANDARD,
    tenant: Tenant = None,
    agent: Annotated[str | None, typer.Option(help="Only what this agent_id wrote.")] = None,
    user: Annotated[str | None, typer.Option(help="Only what this user_id wrote.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Write a tenant's memories and their history as JSON Lines."""
    from remnant_api.reading import read_value
    from remnant_cli.transfer.exporting import save
    from remnant_cli.transfer.targets import open_target
    from remnant_core.transfer.export import ExportQuery

    query = read_value({"agent_id": agent, "user_id": user}, ExportQuery)
    with open_target(data_dir, tenant) as target:
        count = save(target.export(query), None if file == _STANDARD else file)
    if count <= 2:
        say("There are no memories to export. The export holds only its first and last line.")
    elif file != _STANDARD:
        say(f"Wrote {count} lines to {file}.")


def import_file(
    file: Annotated[Path, typer.Argument(help="A file, a folder of notes, or - for standard input.")],
    tenant: Tenant = None,
    agent: Annotated[
        str | None, typer.Option(help="File it all under this agent_id.", show_default="the file's, or default")
    ] = None,
    user: Annotated[
        str | None, typer.Option(help="File it all under this user_id.", show_default="the file's, or default")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.", case_sensitive=False)
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a file that is not Unicode, such as cp1252.")] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Name what cannot be read, and import the rest.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would be written, and write nothing.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Import a Remnant export, a chat log, ChatGPT's conversations.json, a CSV file, MCP or mem0 memories, or notes.

    The format is recognised. What is there already, or was erased, is passed over: to resume, run it again.
    """
    from remnant_api.reading import read_value
    from remnant_cli.maintenance.bars import bar
    from remnant_cli.transfer.dates import DateOrder
    from remnant_cli.transfer.importing import Plan, as_line, send, survey
    from remnant_cli.transfer.targets import open_target
    from remnant_cli.transfer.text import TextFile, check_encoding
    from remnant_core.scopes import ScopeIds

    read_value({"agent_id": agent, "user_id": user}, ScopeIds)
    check_encoding(encoding)
    name = "standard input" if file == _STANDARD else str(file)
    with _readable_twice(file) as path:
        with step("Checking the file"):
            plan = Plan(TextFile(path, name, encoding), agent, user, DateOrder(dates) if dates else None)
            checked = survey(plan, skip_bad=skip_bad)
        if checked.formats:
            say(f"Read as {' and '.join(checked.formats)}.")
        if dry_run:
            sys.stdout.buffer.writelines(as_line(found.item) for found in checked.plan.found())
            return
        with open_target(data_dir, tenant) as target, bar("Importing", checked.items, "records") as advance:
            tally = send(checked.plan, target, advance)
    typer.echo(
        f"Episodes imported: {tally.episodes}. Facts imported: {tally.facts}. "
        f"Already there: {tally.already_there}. Erased before: {tally.erased}."
        + (f" Unreadable: {checked.unreadable}." if checked.unreadable else "")
    )


@contextmanager
def _readable_twice(file: Path) -> Iterator[Path]:
    if file != _STANDARD and not file.is_fifo():
        yield file
        return
    with tempfile.NamedTemporaryFile() as copy, sys.stdin.buffer if file == _STANDARD else file.open("rb") as source:
        shutil.copyfileobj(source, copy)
        copy.flush()
        yield Path(copy.name)
