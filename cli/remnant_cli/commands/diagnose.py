"""`remnant doctor` and `remnant status`."""

import asyncio
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from remnant_cli.options import DataDir

if TYPE_CHECKING:
    from remnant_core.monitoring.overview import StageState

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def doctor(as_json: Json = False, data_dir: DataDir = None) -> None:
    """Check each part, and say how to mend it. The exit status is 1 if any has failed."""
    import logging

    import msgspec

    from remnant_cli.doctor.examine import examine
    from remnant_cli.doctor.findings import Finding
    from remnant_cli.environment import read_settings
    from remnant_cli.locate import settings_for
    from remnant_cli.stack.folder import DataFolder
    from remnant_core.errors import RemnantError

    # The drivers would tell of the same faults in their own words, between the findings.
    logging.disable()
    try:
        with settings_for(data_dir, start_stores=False) as settings:
            local = data_dir is not None or read_settings().database_url is None
            findings = asyncio.run(examine(settings, DataFolder(data_dir).path if local else None))
    except RemnantError as error:
        findings = [Finding("settings", "failed", str(error))]
    if as_json:
        typer.echo(msgspec.json.encode(findings))
    else:
        for finding in findings:
            typer.echo(f"{finding.state:<8} {finding.part:<11} {finding.detail}")
            if finding.mend:
                typer.echo(f"{'':<20} {finding.mend}")
    raise typer.Exit(int(any(finding.state == "failed" for finding in findings)))


def status(
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's work.")] = None,
    as_json: Json = False,
    data_dir: DataDir = None,
) -> None:
    """Show each stage's workers, backlog and failures, and what the LLM has cost."""
    import msgspec

    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_core.monitoring.backlog import Cause, read_causes
    from remnant_core.monitoring.overview import Overview, read_overview
    from remnant_core.postgres.database import Database
    from remnant_core.postgres.migrate import check_schema
    from remnant_core.work.triage import sight_of_operator

    async def read(database: Database) -> tuple[Overview, list[Cause]]:
        await check_schema(database)
        tenant_id = (await sight_of_operator(database, tenant)).tenant_id
        return await read_overview(database, settings, tenant_id), await read_causes(database, tenant_id)

    with settings_for(data_dir, start_stores=False) as settings:
        overview, causes = with_database(settings, read)
    if as_json:
        typer.echo(msgspec.json.encode({**msgspec.structs.asdict(overview), "errors": causes}))
        return
    heading = ("STAGE", "WORKERS", "LIVE", "OLDEST", "BULK", "OLDEST", "POSTPONED", "DEAD", "STATE")
    for name, *cells, state in (heading, *((stage, *_cells(state)) for stage, state in overview.stages.items())):
        typer.echo(f"{name:<11}" + "".join(f"{cell:>11}" for cell in cells) + f"  {state}")
    for cause in causes:
        typer.echo(f"Error at {cause.stage} ({cause.count:,}): {cause.error}")
    for cost in overview.llm:
        tokens = f"{cost.prompt_tokens:,} prompt and {cost.completion_tokens:,} completion tokens"
        typer.echo(f"LLM {cost.model} at {cost.stage}: {cost.calls:,} calls, {tokens}")


def _cells(state: "StageState") -> list[str]:
    cells = [str(state.workers)]
    for lane in (state.live, state.bulk):
        cells += [f"{lane.events:,}", _age(lane.age_seconds) if lane.streams else "-"]
    busy = "working" if state.live.streams or state.bulk.streams else "idle"
    word = "no worker" if not state.workers else "stuck" if state.stuck else busy
    return [*cells, f"{state.postponed_streams:,}", f"{state.dead_letters:,}", word]


def _age(seconds: float) -> str:
    age = timedelta(seconds=round(seconds))
    return f"{age.days} d" if age.days else str(age)
