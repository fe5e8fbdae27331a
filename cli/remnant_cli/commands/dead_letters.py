"""`remnant dead-letters list` and `retry`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar
from uuid import UUID

import typer

from remnant_cli.options import DataDir

if TYPE_CHECKING:
    from remnant_core.postgres.database import Database
    from remnant_core.work.triage import Sight

Result = TypeVar("Result")
Tenant = Annotated[str | None, typer.Option(help="Only this tenant's.")]
Stage = Annotated[
    Literal["parse", "embed", "link", "consolidate"] | None,
    typer.Option(help="Only this stage's.", case_sensitive=False),
]
app = typer.Typer(help="List and retry the events that a stage has given up on.", no_args_is_help=True)


@app.command("list")
def list_letters(
    tenant: Tenant = None,
    stage: Stage = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="The most to show.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, as the API gives it.")] = False,
    data_dir: DataDir = None,
) -> None:
    """List dead letters, oldest first."""
    import msgspec

    from remnant_core.work.stages import StageName
    from remnant_core.work.triage import DeadLetterQuery, list_dead_letters

    query = DeadLetterQuery(stage=StageName(stage) if stage else None, limit=limit)
    page = _run(data_dir, tenant, lambda database, sight: list_dead_letters(database, sight, query))
    if as_json:
        typer.echo(msgspec.json.encode(page))
        return
    for letter in page.dead_letters:
        tried = f"{letter.attempts} tries since {letter.created_at:%Y-%m-%d %H:%M} UTC"
        typer.echo(f"{letter.event_id}  {letter.tenant}  {letter.stage}  {tried}\n    {letter.error}")
    typer.echo(f"Dead letters: {page.total}." + (f" The first {limit} are shown." if page.total > limit else ""))


@app.command()
def retry(
    event_ids: Annotated[list[UUID] | None, typer.Argument(help="Only these events.", show_default=False)] = None,
    tenant: Tenant = None,
    stage: Stage = None,
    data_dir: DataDir = None,
) -> None:
    """Have the workers try dead letters again now."""
    from remnant_core.work.stages import StageName
    from remnant_core.work.triage import Retry, retry_dead_letters

    chosen = Retry(stage=StageName(stage) if stage else None, event_ids=event_ids or None)
    done = _run(data_dir, tenant, lambda database, sight: retry_dead_letters(database, sight, chosen))
    typer.echo(f"Dead letters to be tried again: {done.retried}.")


def _run(data_dir: Path | None, tenant: str | None, work: Callable[["Database", "Sight"], Awaitable[Result]]) -> Result:
    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_core.postgres.migrate import check_schema
    from remnant_core.work.triage import sight_of_operator

    async def run(database: "Database") -> Result:
        await check_schema(database)
        return await work(database, await sight_of_operator(database, tenant))

    with settings_for(data_dir) as settings:
        return with_database(settings, run)
