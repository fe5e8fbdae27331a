"""`remnant rebuild`, `remnant verify` and `remnant reclaim`."""

from collections.abc import Awaitable, Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from remnant_cli.options import DataDir

if TYPE_CHECKING:
    from remnant_core.postgres.database import Database
    from remnant_core.settings import Settings

Result = TypeVar("Result")
TenantName = Annotated[str | None, typer.Option("--tenant", help="Only this tenant.", show_default="all")]
AgentId = Annotated[
    str | None, typer.Option("--agent", help="Only the streams that this agent has written to.", show_default="all")
]


class Projection(StrEnum):
    TABLES = "tables"
    VECTORS = "vectors"
    GRAPH = "graph"


def rebuild(
    only: Annotated[
        list[Projection] | None, typer.Option(help="Only this projection. May be repeated.", show_default="all")
    ] = None,
    tenant: TenantName = None,
    agent: AgentId = None,
    re_embed: Annotated[
        bool, typer.Option("--re-embed", help="Discard every embedding, and embed with the model in the settings.")
    ] = False,
    derive: Annotated[
        bool, typer.Option("--derive", help="Withdraw derived facts, and have the workers derive them afresh.")
    ] = False,
    despite_damage: Annotated[
        bool, typer.Option("--despite-damage", help="Replay a stream even if its log fails verification.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Make the projections again from the log. Run it again to resume."""
    if re_embed and (tenant is not None or agent is not None):
        raise typer.BadParameter("all tenants and agents share one model.", param_hint="--re-embed")

    from remnant_cli.maintenance.rebuild import run_rebuild
    from remnant_core.maintenance.model import model_name
    from remnant_core.maintenance.rebuild import Plan, Step
    from remnant_core.maintenance.streams import Selection

    asked = [*(only or ()), *[Step.VECTORS] * re_embed, *[Step.DERIVE] * derive]
    steps = frozenset(Step(name) for name in asked or Projection)

    async def work(database: "Database", settings: "Settings") -> str:
        plan = Plan(Selection(tenant, agent), steps, model_name(settings) if re_embed else None)
        return await run_rebuild(database, settings, plan, despite_damage)

    typer.echo(_run(data_dir, work))


def verify(tenant: TenantName = None, agent: AgentId = None, data_dir: DataDir = None) -> None:
    """Check the hash chains, and every projection against the log. A difference makes the exit status 1."""
    from remnant_cli.maintenance.verify import run_verify
    from remnant_core.maintenance.streams import Selection

    if not _run(data_dir, lambda database, settings: run_verify(database, settings, Selection(tenant, agent))):
        raise typer.Exit(1)


def reclaim(data_dir: DataDir = None) -> None:
    """Rewrite the stores' files without the bytes of what was erased. Requests wait while a table is rewritten."""
    from remnant_cli.maintenance.reclaim import run_reclaim

    left = _run(data_dir, run_reclaim)
    typer.echo("\n- ".join(["Reclaimed, except:", *left]) if left else "Reclaimed.")


def _run(data_dir: Path | None, work: Callable[["Database", "Settings"], Awaitable[Result]]) -> Result:
    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_core import logs

    with settings_for(data_dir) as settings:
        logs.configure(settings.model_copy(update={"log_level": "error", "log_format": "text"}), "maintenance")
        return with_database(settings, lambda database: work(database, settings))
