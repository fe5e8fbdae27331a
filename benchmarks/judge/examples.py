"""One pass over the lessons, as the texts that the judge is shown and the answers that it should give."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import torch

from benchmarks.judge.lessons import Lessons
from benchmarks.judge.scout import Scout
from remnant_core.derive.judged.passages import PASSAGE_CHARS

_PLAIN_SHARE = 0.4  # of the easier lessons, in one pass
_STRANGERS = 120  # known facts that a message has nothing to do with, of which the scout picks one
_ANY_AREA = ("", "asides", "life", "mixed", "team", "office", "voices")


class Example(NamedTuple):
    fact: str | None  # with none, the question is whether the message is worth keeping
    message: str
    answer: bool


def examples(lessons: Lessons, scout: Scout, chance: random.Random) -> list[Example]:
    lasting = [Example(None, text, answer) for text, answer in lessons.lasting.items()]
    with torch.no_grad():
        unrelated = [*_from_histories(lessons, scout, chance), *_from_other_areas(lessons, scout, chance)]
    return [*_from_lessons(lessons, chance), *unrelated, *chance.sample(lasting, len(lasting) // 4)]


def _from_lessons(lessons: Lessons, chance: random.Random) -> Iterator[Example]:
    chatter = [text for text, lasts in lessons.lasting.items() if not lasts and ">>" not in text]
    for lesson in lessons.facts:
        idle = [text for text in lesson.idle if chance.random() < 0.2]
        for message in (*lesson.ending, *lesson.keeping, *idle):
            if not lesson.implied and chance.random() > _PLAIN_SHARE:
                continue
            sentences = [message]
            while ">>" not in message and chance.random() < 0.1:
                sentences.insert(chance.randint(0, len(sentences)), chance.choice(chatter))
            buried = " ".join(sentences)
            shown = buried if len(buried) <= PASSAGE_CHARS else message
            yield Example(lesson.fact.either(chance), shown, message in lesson.ending)


def _from_histories(lessons: Lessons, scout: Scout, chance: random.Random) -> Iterator[Example]:
    """Each message beside the earlier fact that is nearest, and at times a mere remark, should one have been kept."""
    for history in lessons.histories:
        facts: list[str] = []
        remarks: list[str] = []
        for message, stated in history:
            if facts and chance.random() < 0.6:
                yield Example(_nearest(scout, chance.sample(facts, -(-len(facts) * 3 // 4)), message), message, False)
            if remarks and chance.random() < 0.1:
                yield Example(_nearest(scout, remarks, message), message, False)
            facts += [fact.either(chance) for fact in stated]
            remarks += re.split(r"(?<=[.!?]) ", message)


def _from_other_areas(lessons: Lessons, scout: Scout, chance: random.Random) -> Iterator[Example]:
    """Real news, beside a fact that it leaves alone. In one area the two might be rivals by chance."""
    placed = [lesson for lesson in lessons.facts if lesson.area not in _ANY_AREA and lesson.ending]
    for lesson in chance.sample(placed, len(placed) // 2):
        drawn = chance.sample(placed, _STRANGERS)
        # The two sets divide life into areas differently.
        others = [e.fact.either(chance) for e in drawn if e.implied == lesson.implied and e.area != lesson.area]
        message = chance.choice(lesson.ending)
        yield Example(_nearest(scout, others, message), message, False)


def _nearest(scout: Scout, facts: list[str], message: str) -> str:
    vectors = scout([message, *facts])
    return facts[int((vectors[1:] @ vectors[0]).argmax())]
