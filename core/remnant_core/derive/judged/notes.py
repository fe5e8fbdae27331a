"""A note is a fact in the writer's own words. It is worded from one passage, so erasing another leaves nothing here."""

import re
from collections.abc import Mapping, Sequence

from remnant_core.derive.judged.passages import Passage
from remnant_core.derive.proposals import Claim, ProposedFact, ProposedRetraction
from remnant_core.derive.rules.beliefs import NOTE, Belief
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.origin import JUDGED
from remnant_core.facts.model import FactType, Quote

_QUOTING = re.compile(
    r"(?P<who>.*?)(?:, asked “(?P<asked>.*?)”,)? (?:said|gave an update): “(?P<said>.*)”\.?", re.DOTALL
)


def note(passage: Passage, replaces: tuple[Claim, ...] = (), kind: FactType = FactType.FACTUAL) -> ProposedFact:
    writer, question = passage.writer, passage.question
    who = ("The user" if writer.key == "user" else writer.label) + (f", asked “{question.text}”," if question else "")
    return ProposedFact(
        fact=f"{who} {'gave an update' if replaces else 'said'}: “{passage.words}”",
        origin=JUDGED,
        quotes=tuple(sentence.quote for sentence in (question, *passage.sentences) if sentence),
        subject=writer.key,
        predicate=NOTE,
        object=passage.text.casefold().rstrip(".!"),
        fact_type=kind,
        confidence=0.7,
        importance=0.7 if replaces else 0.5,
        replaces=replaces,
    )


def end_notes_beside(ended: Mapping[Belief, tuple[Quote, ...]], left: Sequence[Belief]) -> list[ProposedRetraction]:
    """A note that was kept beside a rule's fact, since that left something out, ends with it."""
    ending = {
        each.claim: quotes
        for belief, quotes in ended.items()
        if belief.claim.predicate != NOTE and belief.value
        for each in left
        if each.claim.predicate == NOTE and each.since == belief.since and belief.value <= each.value
    }
    return [ProposedRetraction(target=claim, origin=JUDGED, quotes=quotes) for claim, quotes in ending.items()]


def premise(belief: Belief, writer: Referent) -> str | None:
    """The fact as the judge is shown it, with the writer as "the user". None if its "I" is somebody else."""
    if quoted := _QUOTING.fullmatch(belief.text):
        if quoted["who"].casefold() != writer.label.casefold():
            return None
        return f"{quoted['asked']} >> {quoted['said']}" if quoted["asked"] else quoted["said"]
    return re.sub(rf"^(?:{re.escape(writer.label)}|The team)\b", "The user", belief.text)
