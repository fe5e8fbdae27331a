"""The `remnant` command."""

import atexit
import gc
import os

import typer

from remnant_cli.commands import (
    backup,
    dashboard,
    dead_letters,
    demo,
    diagnose,
    keys,
    maintain,
    mcp,
    memories,
    migrate,
    serve,
    transfer,
    up,
    wiki,
)
from remnant_cli.failures import reported

app = typer.Typer(
    help="Memory for AI agents. `remnant up` runs the whole service on this machine.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's own tracebacks can show local variables, which hold keys and memories.
    pretty_exceptions_enable=False,
)
app.command()(up.up)
app.command()(dashboard.dashboard)
app.command()(demo.demo)
app.command()(memories.remember)
app.command()(memories.recall)
app.command()(memories.facts)
app.command()(mcp.mcp)
app.command()(mcp.connect)
app.command()(serve.api)
app.command()(serve.worker)
app.command()(diagnose.doctor)
app.command()(diagnose.status)
app.command()(migrate.migrate)
app.command()(maintain.rebuild)
app.command()(maintain.verify)
app.command()(maintain.reclaim)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(transfer.export)
app.command("import")(transfer.import_file)
app.command()(wiki.wiki)
app.add_typer(backup.ledger, name="ledger")
app.add_typer(keys.app, name="keys")
app.add_typer(dead_letters.app, name="dead-letters")


def main() -> None:
    # Both libraries report to their makers unless they are told not to before they load.
    for switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        os.environ.setdefault(switch, "1")
    # numpy's matrices are small here, and its spare threads would spin on cores that other processes want.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At its default of 700, and again at exit, the collector walks the libraries' objects for a fifth of a start.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    with reported():
        app(prog_name="remnant")
