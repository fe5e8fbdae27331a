"""A short conversation in which a fact changes. Only the user's lines are written here; the rest is the service's."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from textwrap import indent
from uuid import uuid4

import typer

from remnant import Remnant
from remnant_core.errors import Unavailable

QUESTION = "Where do I live?"
EARLIER = ("I live in Lisbon.", "I'm allergic to peanuts.")
LATER = ("I moved to Ghent.",)


def run_demo(client: Remnant, *, keep: bool) -> None:
    conversation = _Conversation(client)
    now = datetime.now(UTC)
    try:
        conversation.tell(EARLIER, now - timedelta(days=200))
        conversation.show_prompt()
        conversation.tell(LATER, now - timedelta(days=1))
        conversation.show_prompt()
        conversation.show_history()
    finally:
        if not keep:
            client.erasures.erase_agent(conversation.name)
    if keep:
        typer.echo(f"Kept, with agent_id and user_id {conversation.name}")
    else:
        typer.echo("The demo's agent has been erased. `remnant demo --keep` leaves it to look into.")


class _Conversation:
    def __init__(self, client: Remnant) -> None:
        self._client = client
        # It names the agent, the user and the project: the default user's and project's memories are shared by all
        # agents, and must not show up here.
        self.name = f"demo-{uuid4().hex[:12]}"

    def tell(self, lines: Sequence[str], moment: datetime) -> None:
        typer.secho(f"On {moment:%Y-%m-%d} the user says", bold=True)
        for line in lines:
            self._client.episodes.write(line, agent_id=self.name, user_id=self.name, occurred_at=moment)
            typer.secho(f"  {line}", fg="cyan")
        self._client.consolidate(agent_id=self.name, user_id=self.name)
        status = self._client.wait_until_settled(agent_id=self.name, timeout=120)
        if status.failed:
            causes = "; ".join(sorted({trouble["error"] for trouble in status.errors}))
            raise Unavailable(f"The workers could not process the demo's episodes: {causes}")

    def show_prompt(self) -> None:
        found = self._client.retrieve(QUESTION, agent_id=self.name, user_id=self.name, project_id=self.name)
        typer.secho(f'\nThe prompt for "{QUESTION}" ({found.tokens} tokens, {found.latency_ms} ms)', bold=True)
        typer.echo(indent(found.injection_prompt or "(empty)", "  ") + "\n")

    def show_history(self) -> None:
        typer.secho("Every fact, and when it held", bold=True)
        history = self._client.facts.list(agent_id=self.name, scope="user", mode="history").memories
        for fact in sorted(history, key=lambda fact: (fact.valid_from, fact.fact)):
            until = f"{fact.valid_until:%Y-%m-%d}" if fact.valid_until else "now"
            typer.echo(f"  {fact.valid_from:%Y-%m-%d} to {until:10}  {fact.status:10}  {fact.fact}")
        typer.echo()
