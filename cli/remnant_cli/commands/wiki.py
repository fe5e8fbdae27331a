"""`remnant wiki`."""

from pathlib import Path
from typing import Annotated

import typer

from remnant_cli.options import DataDir
from remnant_core.errors import RemnantError


def wiki(
    vault: Annotated[
        Path, typer.Argument(metavar="DIR", help="The vault, new or not. The pages go in its folder Remnant.")
    ],
    agent: Annotated[str | None, typer.Option(help="Only what this agent_id wrote.")] = None,
    user: Annotated[str | None, typer.Option(help="Only what this user_id wrote.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace pages even if they were edited.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Write facts, their history and evidence, entities and a timeline as linked Markdown, for Obsidian."""
    from remnant_cli.client import client_for
    from remnant_cli.wiki.catalogue import INDEX
    from remnant_cli.wiki.folder import FOLDER, check_place, replace_pages
    from remnant_cli.wiki.memories import read_memories
    from remnant_cli.wiki.pages import lay_out

    vault = vault.expanduser()
    try:
        check_place(vault)
        with client_for(data_dir, timeout=120) as client:
            if client.status(agent_id=agent, user_id=user).pending:
                typer.echo("The workers have not finished, so the next run may show more.", err=True)
            memories = read_memories(client, agent, user)
        changed = replace_pages(vault, lay_out(memories), overwrite=overwrite)
    except OSError as error:
        raise RemnantError(f"Cannot write {error.filename or vault}: {error.strerror}.") from error
    counts = f"facts: {len(memories.facts)}, episodes: {len(memories.episodes)}, entities: {len(memories.entities)}"
    typer.echo(f"{'Wrote' if changed else 'No change in'} {vault / FOLDER} ({counts}). Start at {INDEX}.")
