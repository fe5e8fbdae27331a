"""`remnant keys create`, `list` and `revoke`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from remnant_cli.options import DataDir

if TYPE_CHECKING:
    from remnant_core.auth.keys import KeyRecord, Keys

Result = TypeVar("Result")
app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    tenant: Annotated[str, typer.Option(help="The key's tenant. A tenant exists from its first key.")],
    role: Annotated[Literal["read", "write", "admin"], typer.Option(help="What the key may do.")] = "write",
    agent: Annotated[str | None, typer.Option(help="Bind the key to this agent_id.")] = None,
    user: Annotated[str | None, typer.Option(help="Bind the key to this user_id.")] = None,
    require_user: Annotated[bool, typer.Option("--require-user", help="Refuse to default the user_id.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    typer.echo(_with_keys(data_dir, lambda keys: keys.create(tenant, role, agent, user, require_user)))


@app.command("list")
def list_keys(
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's keys.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    data_dir: DataDir = None,
) -> None:
    """List keys by their ids, which are the 12 characters after rem_sk_."""
    import msgspec

    records = _with_keys(data_dir, lambda keys: keys.list(tenant))
    if as_json:
        typer.echo(msgspec.json.encode(records))
        return
    rows = [("ID", "TENANT", "ROLE", "AGENT", "USER", "CREATED", "STATE"), *map(_row, records)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(help="The key's id, or the key itself.")], data_dir: DataDir = None
) -> None:
    """Revoke a key. Every API process refuses it within a second."""
    _with_keys(data_dir, lambda keys: keys.revoke(key_id))
    typer.echo("Revoked.")


def _row(key: "KeyRecord") -> tuple[str, ...]:
    user = key.user_id or ("(required)" if key.require_user else "-")
    state = "revoked" if key.revoked_at else "active"
    return key.key_id, key.tenant, key.role, key.agent_id or "-", user, f"{key.created_at:%Y-%m-%d}", state


def _with_keys(data_dir: Path | None, work: Callable[["Keys"], Awaitable[Result]]) -> Result:
    from remnant_cli.database import with_database
    from remnant_cli.locate import settings_for
    from remnant_core.auth.keys import Keys
    from remnant_core.postgres.database import Database
    from remnant_core.postgres.migrate import check_schema

    async def run(database: Database) -> Result:
        await check_schema(database)
        return await work(Keys(database))

    with settings_for(data_dir) as settings:
        return with_database(settings, run)
