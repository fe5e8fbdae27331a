"""Read a file through once to check it, and again to send it. Neither pass holds more than a batch."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import msgspec

from remnant_cli.stack.progress import say
from remnant_cli.transfer.dates import DateOrder
from remnant_cli.transfer.filing import Filing
from remnant_cli.transfer.findings import Found, Item, Unreadable
from remnant_cli.transfer.formats import read_file
from remnant_cli.transfer.targets import Target
from remnant_cli.transfer.text import TextFile
from remnant_core import limits
from remnant_core.episodes.requests import NewEpisode
from remnant_core.errors import Invalid, RemnantError
from remnant_core.facts.requests import NewFact
from remnant_core.transfer.additions import Additions
from remnant_core.transfer.lines import FIRST_LINE
from remnant_core.transfer.tally import Tally

_BATCH_BYTES = 256 * 1024  # too few to hold more JSON values than a request may
_FAULTS_SHOWN = 10


class Plan(NamedTuple):
    file: TextFile
    agent_id: str | None
    user_id: str | None
    order: DateOrder | None

    def filing(self) -> closing[Filing]:
        return closing(Filing(self.agent_id, self.user_id, self.order))

    def found(self) -> Iterator[Found]:
        with self.filing() as filing:
            yield from (finding for finding in read_file(self.file, filing) if isinstance(finding, Found))


class Survey(NamedTuple):
    plan: Plan  # with the order of dates settled
    formats: list[str]
    items: int
    unreadable: int


def survey(plan: Plan, *, skip_bad: bool) -> Survey:
    """Refuses a file with any fault, so that nothing is half imported."""
    items = faults = 0
    first_fault, ambiguous_at = None, None
    with plan.filing() as filing:
        for finding in read_file(plan.file, filing):
            if ambiguous_at is None and filing.dates.ambiguous:
                ambiguous_at = finding.place
            if isinstance(finding, Found):
                items += 1
                continue
            faults += 1
            first_fault = first_fault or finding
            if skip_bad or 1 < faults <= _FAULTS_SHOWN:
                say(f"{'skipped' if skip_bad else 'also'}: {finding}")
    if first_fault and not skip_bad:
        count = "it" if faults == 1 else f"the {faults} faults"
        raise Invalid(f"{first_fault} Nothing was imported. Mend {count}, or import the rest with --skip-bad.")
    if ambiguous_at and filing.dates.settled is None:
        reason = f"The date '{filing.dates.ambiguous}' is ambiguous. Give --dates day-first or --dates month-first."
        raise Invalid(f"{Unreadable(ambiguous_at, reason)} Nothing was imported.")
    if ambiguous_at:
        say(f"Dates such as '{filing.dates.ambiguous}' are read {filing.dates.settled}, as the others show.")
    if not items and not faults and not filing.passed_over:
        say(f"{plan.file.name} holds nothing to import.")
    if filing.passed_over:
        if not items:
            raise Invalid(f"{plan.file.name} holds no .md or .txt notes. To import another file, name the file itself.")
        say(f"Files passed over, as links or not .md or .txt: {filing.passed_over}.")
    return Survey(plan._replace(order=filing.dates.settled), list(filing.formats), items, faults)


def send(plan: Plan, target: Target, advance: Callable[[int], None]) -> Tally:
    tally = Tally()
    for batch in _batches(plan.found()):
        items = [found.item for found in batch]
        try:
            if isinstance(items[0], bytes):
                tally.add(target.restore(FIRST_LINE + b"".join(map(as_line, items))))
            else:
                episodes = [item for item in items if isinstance(item, NewEpisode)]
                facts = [item for item in items if isinstance(item, NewFact)]
                tally.add(target.add(Additions(episodes=episodes, memories=facts)))
        except RemnantError as error:
            raise RemnantError(
                f"{error} The import stopped at {batch[0].place}. Run the same command again to go on from there."
            ) from error
        advance(len(batch))
    return tally


def as_line(item: Item) -> bytes:
    return item if isinstance(item, bytes) else msgspec.json.encode(item) + b"\n"


def _batches(findings: Iterable[Found]) -> Iterator[list[Found]]:
    """Each holds one kind of item."""
    batch: list[Found] = []
    size = 0
    for found in findings:
        length = len(as_line(found.item))
        full = len(batch) == limits.BATCH_ITEMS or size + length > _BATCH_BYTES
        if batch and (full or type(found.item) is not type(batch[0].item)):
            yield batch
            batch, size = [], 0
        batch.append(found)
        size += length
    if batch:
        yield batch
