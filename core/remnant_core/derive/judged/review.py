"""Puts an episode to the judge, beside what the rules made of it and the facts that stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from remnant_core.derive.judged.notes import note, premise
from remnant_core.derive.judged.passages import Passage, passages
from remnant_core.derive.proposals import Proposals, ProposedFact
from remnant_core.derive.rules.beliefs import Belief, Beliefs, is_revisable
from remnant_core.episodes.model import Episode
from remnant_core.facts.model import FactType
from remnant_core.judge.network import Hunch, Judge

# How sure the judge must be. docs/judge.md says how these were chosen.
# The more facts stand, the likelier it is that one of them only looks like a remark's subject.
FEW_AND_MANY, ENDS = (3, 15), (0.85, 0.95)
LASTS = 0.75
STATES = 0.2  # that a remark which ends a fact says anything lasting at all
# What the scout must find for a question to be asked at all.
NEWS = 0.4
NEAR = 0.05
NEAR_TOO = 0.3  # of a further fact, for the same remark
MAY_LAST = 0.2
# The work on one episode is bounded, however long it is.
_MOST_PASSAGES = 40
_MOST_PAIRS = 3
_MOST_NOTES = 4


class _Pair(NamedTuple):
    nearness: float
    passage: Passage
    remark: Passage
    belief: Belief
    fact: str  # as the judge is shown it


class Review:
    """For one run of episodes."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._hunches: dict[str, Hunch] = {}

    def amend(self, episode: Episode, earlier: Sequence[Episode], ruled: Proposals, known: Beliefs) -> Proposals:
        said, facts = list(islice(passages(episode, earlier), _MOST_PASSAGES)), list(ruled.facts)
        standing = known.left_by(ruled, episode.occurred_at)
        speakers = {part.speaker for turn in (*earlier, episode) for part in turn.parts if part.speaker}
        pairs: list[_Pair] = []
        for passage in said:
            others = speakers - {passage.writer.key}  # they speak for themselves
            pairs += self._pairs(passage, [b for b in standing if b.claim.subject.partition("'s ")[0] not in others])
        sure = float(np.interp(len(standing), FEW_AND_MANY, ENDS))
        for news, ended in self._endings(pairs, sure).items():
            _record_change(news, ended, facts)
        unread = [alone for passage in said for alone in passage.apart() if not _from(alone, facts)]
        return replace(ruled, facts=(*facts, *map(note, self._lasting(unread))))

    def _scout(self, texts: Sequence[str]) -> list[Hunch]:
        if unseen := [text for text in texts if text not in self._hunches]:
            self._hunches |= zip(unseen, self._judge.scout(unseen), strict=True)
        return [self._hunches[text] for text in texts]

    def _pairs(self, passage: Passage, standing: Sequence[Belief]) -> Iterator[_Pair]:
        remarks = passage.remarks()
        hunches = zip(remarks, self._scout([remark.text for remark in remarks]), strict=True)
        newsy = [(remark, hunch) for remark, hunch in hunches if (hunch.news + hunch.lasts) / 2 >= NEWS]
        if newsy and (shown := [(belief, text) for belief in standing if (text := premise(belief, passage.writer))]):
            facts = np.stack([hunch.vector for hunch in self._scout([text for _, text in shown])])
            for remark, hunch in newsy:
                nearness = facts @ hunch.vector
                for rank, index in enumerate(np.argsort(-nearness, kind="stable")[:_MOST_PAIRS]):
                    if nearness[index] >= (NEAR_TOO if rank else NEAR):
                        yield _Pair(float(nearness[index]), passage, remark, *shown[index])

    def _endings(self, pairs: Sequence[_Pair], sure: float) -> dict[Passage, list[Belief]]:
        nearest = sorted(pairs, key=lambda pair: -pair.nearness)[:_MOST_PAIRS]
        chances = self._judge.ends([(pair.fact, pair.remark.text) for pair in nearest])
        ending: dict[Belief, _Pair] = {}
        for pair, chance in zip(nearest, chances, strict=True):
            if chance >= sure and self._confirms(pair, sure):
                ending.setdefault(pair.belief, pair)
        by_news = defaultdict(list)
        for belief, pair in ending.items():
            by_news[pair.remark.without_questions()].append(belief)
        return by_news

    def _confirms(self, pair: _Pair, sure: float) -> bool:
        """Small talk ends nothing, and the sentences around a remark may take it back."""
        if max(self._judge.lasts([alone.text for alone in pair.remark.apart()])) < STATES:
            return False
        return pair.remark == pair.passage or self._judge.ends([(pair.fact, pair.passage.text)])[0] >= sure

    def _lasting(self, unread: Sequence[Passage]) -> list[Passage]:
        stated = [alone for alone in unread if alone.stands_alone]
        hunches = dict(zip(stated, self._scout([alone.text for alone in stated]), strict=True))
        likely = sorted(stated, key=lambda alone: -hunches[alone].lasts)[:_MOST_NOTES]
        asked = [alone for alone in stated if alone in likely and hunches[alone].lasts >= MAY_LAST]
        chances = self._judge.lasts([alone.text for alone in asked])
        return [alone for alone, chance in zip(asked, chances, strict=True) if chance >= LASTS]


def _from(passage: Passage, facts: Sequence[ProposedFact]) -> list[ProposedFact]:
    first, last = passage.sentences[0].quote, passage.sentences[-1].quote
    own = ((fact, quote) for fact in facts for quote in fact.quotes if quote.episode_id == first.episode_id)
    return list(dict.fromkeys(fact for fact, quote in own if quote.start < last.end and first.start < quote.end))


def _record_change(news: Passage, ended: Sequence[Belief], facts: list[ProposedFact]) -> None:
    """What the rules made of the news takes the old facts' place. If they made nothing sure, its own words do."""
    claims = tuple(belief.claim for belief in ended)
    heirs = [fact for fact in _from(news, facts) if is_revisable(fact)]
    if len(news.sentences) == len(heirs) == 1:
        facts[facts.index(heirs[0])] = replace(heirs[0], replaces=(*heirs[0].replaces, *claims))
    else:
        kind = ended[0].kind
        facts.append(note(news, claims, FactType.FACTUAL if kind is FactType.CORRECTION else kind))
