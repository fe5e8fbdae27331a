"""Reads the judge's lessons, which are model-written and model-labelled, and makes training examples of them.

A file in `lessons/facts/` or `lessons/implied/` holds blocks of lines, with a blank line between two:

    F a message that states a fact | the text that marks the fact
    C a later message that ends it | the text that marks the new value, if there is one
    S a later message after which it still holds | +, if this states some other lasting fact
    N a message that states nothing lasting

One in `lessons/histories/` holds runs of one person's messages, of which none ends an earlier one's fact.
Braces mark the sentences that are worth keeping. `lessons/cases.txt` is in the benchmark's format.
"""

import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.facts.cases import load, turns
from remnant_core.derive import rules
from remnant_core.derive.judged.passages import Passage, passages
from remnant_core.derive.rules.beliefs import Beliefs
from remnant_core.episodes.model import Episode
from tests.support.episodes import episode

FOLDER = Path(__file__).with_name("lessons")
_EVER = datetime.max.replace(tzinfo=UTC)


class Known(NamedTuple):
    """A fact in its two forms: the writer's words, and the rules' where they gave it."""

    said: str
    reworded: str | None

    def either(self, chance: random.Random) -> str:
        return self.reworded if self.reworded and chance.random() < 0.75 else self.said


class Lesson(NamedTuple):
    implied: bool  # from the harder set, where most changes are not said outright
    area: str
    fact: Known
    ending: list[str]
    keeping: list[str]
    idle: list[str]


class Lessons(NamedTuple):
    facts: list[Lesson]
    histories: list[list[tuple[str, list[Known]]]]  # each message, and the facts that it states
    lasting: dict[str, bool]


def _episode(message: str) -> Episode:
    return episode(*turns(message))


def _alone(message: str) -> list[Passage]:
    return [alone for passage in passages(_episode(message)) for alone in passage.apart()]


def _reworded(message: str) -> list[str]:
    beliefs, told = Beliefs(), _episode(message)
    beliefs.learn(rules.derive(told), told.occurred_at)
    return [belief.text for belief in beliefs.standing(_EVER)]


def known(message: str, marker: str) -> Known:
    def marked(texts: list[str]) -> str | None:
        return next((text for text in texts if marker.lower() in text.lower()), None)

    return Known(marked([each.text for each in _alone(message)]) or message, marked(_reworded(message)))


def _blocks(kind: str) -> Iterator[tuple[str, list[str]]]:
    for path in sorted((FOLDER / kind).glob("*.txt")):
        for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip()):
            yield path.stem.partition("-")[0], block.splitlines()


def _lesson(implied: bool, area: str, lines: list[str], lasting: dict[str, bool]) -> Lesson:
    rows = [(line[0], *(field.strip() for field in line[2:].partition(" | ")[::2])) for line in lines]
    later = ([text for own, text, _ in rows if own == kind] for kind in "CSN")
    lesson = Lesson(implied, area, known(*rows[0][1:]), *later)
    for kind, text, marker in rows[1:]:
        sentences = [each.text for each in _alone(text)]
        if kind == "N":
            lasting |= dict.fromkeys(sentences, False)
        elif marker and len(sentences) == 1:
            lasting[sentences[0]] = True
    lasting[lesson.fact.said] = True
    return lesson


def _message(line: str, lasting: dict[str, bool]) -> tuple[str, list[Known]]:
    text, kept = re.sub("[{}]", "", line), re.findall("{(.*?)}", line)
    lasting |= {each.text: any(each.text in own for own in kept) for each in _alone(text)}
    facts = [Known(own, None) for own in kept]
    return text, facts + [Known(own, own) for own in _reworded(text)]


def read_lessons() -> Lessons:
    lasting: dict[str, bool] = {}
    facts = [_lesson(kind == "implied", *block, lasting) for kind in ("facts", "implied") for block in _blocks(kind)]
    for case in load(FOLDER / "cases.txt"):
        fact = known(case.first, case.old)
        facts.append(Lesson(False, "", fact, [case.later] * case.changes, [case.later] * (not case.changes), []))
        lasting[fact.said] = True
    histories = [[_message(line, lasting) for line in lines] for _, lines in _blocks("histories")]
    return Lessons(facts, histories, lasting)
