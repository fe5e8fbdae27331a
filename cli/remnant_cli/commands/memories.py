"""`remnant remember`, `recall` and `facts`."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from remnant_cli.options import DataDir
from remnant_core import limits
from remnant_core.errors import Invalid, TooLarge

if TYPE_CHECKING:
    from remnant import Remnant

Agent = Annotated[
    str | None, typer.Option(envvar="REMNANT_AGENT_ID", help="The agent.", show_default="the key's, or default")
]
User = Annotated[str | None, typer.Option(help="The user.", show_default="the key's, or default")]
Session = Annotated[str | None, typer.Option(help="The session.")]
Project = Annotated[str | None, typer.Option(help="The project.")]
AsOf = Annotated[str | None, typer.Option(help="What was true at this time.", metavar="TIME")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, as the API gives it.")]


def remember(
    text: Annotated[list[str] | None, typer.Argument(help="The text.", show_default="standard input")] = None,
    agent: Agent = None,
    user: User = None,
    session: Session = None,
    project: Project = None,
    scope: Annotated[
        str | None, typer.Option(help="Who sees it.", show_default="user; project if only that is named")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="A label, such as note or decision.")] = None,
    title: Annotated[str | None, typer.Option(help="A title, which is searched with the text.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="A tag. Repeat it for more.")] = None,
    source: Annotated[str | None, typer.Option(help="Where it comes from.")] = None,
    at: Annotated[str | None, typer.Option(help="When it happened.", metavar="TIME", show_default="now")] = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Store some text, and have facts drawn from it."""
    from remnant import UnavailableError
    from remnant_cli.client import client_for

    body = {"content": _read_input() if text in (None, [], ["-"]) else " ".join(text or ()), "occurred_at": at}
    body |= {"user_id": user, "session_id": session, "project_id": project}
    body |= {"scope": scope or ("project" if project and not user else None), "kind": kind, "title": title}
    with client_for(data_dir) as client:
        receipt = _as_agent(client, "/episodes", agent, {**body, "source": source, "tags": tag})
        # Nobody is in the middle of a conversation here, so there is nothing for consolidation to wait for.
        with suppress(UnavailableError):  # the text is stored, and will be consolidated unasked
            client.consolidate(agent_id=receipt["agent_id"], user_id=user)
    _show(receipt, as_json, lambda: [f"Remembered as {receipt['episode_id']}."])


def recall(
    query: Annotated[list[str], typer.Argument(help="A question, or some words.", show_default=False)],
    agent: Agent = None,
    user: User = None,
    session: Session = None,
    project: Project = None,
    kind: Annotated[str | None, typer.Option(help="Only episodes of this kind.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Only episodes with this tag, or one of these.")] = None,
    as_of: AsOf = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="The most facts, and the most episodes.")] = 10,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the injection prompt.")] = False,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Show the facts and episodes that bear on a query."""
    from remnant_cli.client import client_for
    from remnant_cli.readable import recalled_lines

    if prompt and as_json:
        raise Invalid("Give --prompt or --json, and not both. The JSON holds the prompt as injection_prompt.")
    body = {"query": " ".join(query), "user_id": user, "session_id": session, "project_id": project, "as_of": as_of}
    options = {"top_k": limit, "filters": {"kind": kind, "tags": tag or None}, "include_semantic": not (kind or tag)}
    # What bears on the query is what goes into the prompt, and a person's screen has no budget.
    budget = {} if prompt or as_json else {"token_budget": 1_000_000}
    with client_for(data_dir) as client:
        found = _as_agent(client, "/retrieve", agent, {**body, **options, **budget})
    if found["degraded"]:
        typer.echo(f"The answer may be incomplete. Degraded: {', '.join(found['degraded'])}.", err=True)
    _show(found, as_json, lambda: found["injection_prompt"].splitlines() if prompt else recalled_lines(found))


def facts(
    agent: Annotated[str | None, typer.Option(envvar="REMNANT_AGENT_ID", help="Only this agent's.")] = None,
    user: Annotated[str | None, typer.Option(help="Only this user's.")] = None,
    project: Annotated[str | None, typer.Option(help="Only this project's.")] = None,
    fact_type: Annotated[str | None, typer.Option("--type", help="Only this type, such as preference.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Also those that no longer hold.")] = False,
    as_of: AsOf = None,
    limit: Annotated[int, typer.Option(min=1, max=limits.PAGE_ITEMS, help="The most to show.")] = 100,
    offset: Annotated[int, typer.Option(min=0, help="How many to pass over.")] = 0,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """List the facts that hold now, newest first."""
    from remnant_cli.client import client_for
    from remnant_cli.readable import fact_page_lines

    filters = {"agent_id": agent, "user_id": user, "project_id": project, "fact_type": fact_type, "as_of": as_of}
    options = {"mode": "history" if history else None, "limit": limit, "offset": offset}
    with client_for(data_dir) as client:
        pending = client.status(agent_id=agent, user_id=user).pending
        page = client.request("GET", "/semantic", params={**filters, **options})
    if pending:
        typer.echo("The workers have not finished, so there may be more in a moment.", err=True)
    _show(page, as_json, lambda: fact_page_lines(page))


def _as_agent(client: "Remnant", path: str, agent: str | None, body: dict[str, Any]) -> Any:
    from remnant import PermissionDeniedError
    from remnant_core.scopes import DEFAULT_ID

    try:
        return client.request("POST", path, json={**body, "agent_id": DEFAULT_ID if agent is None else agent})
    except PermissionDeniedError as refusal:
        if agent is not None or "agent_id" not in str(refusal):
            raise
        return client.request("POST", path, json=body)  # the key is bound to an agent, and supplies it


def _read_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise Invalid('Give the text, as in: remnant remember "I live in Lisbon." Or pipe it in.')
    # UTF-16 may take twice the bytes that the service counts.
    if len(data := sys.stdin.buffer.read(2 * limits.CONTENT_BYTES + 3)) > 2 * limits.CONTENT_BYTES + 2:
        raise TooLarge(f"The text is over the limit of {limits.CONTENT_BYTES} bytes. Split it, or use remnant import.")
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid(f"The text is not UTF-8: byte {error.start} is invalid. Save it as UTF-8.") from None


def _show(answer: Any, as_json: bool, lines: Callable[[], list[str]]) -> None:
    from remnant_cli.readable import printable

    for line in [json.dumps(answer)] if as_json else map(printable, lines()):
        typer.echo(line)
