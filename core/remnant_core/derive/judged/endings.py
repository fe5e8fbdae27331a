"""Finds the facts that an episode's remarks end, and the rules' endings that the judge is sure are wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from remnant_core.derive.judged.notes import premise
from remnant_core.derive.judged.passages import Passage
from remnant_core.derive.judged.scouting import Scouting
from remnant_core.derive.proposals import Claim, Proposals
from remnant_core.derive.rules.beliefs import Belief, Beliefs
from remnant_core.facts.model import Quote
from remnant_core.judge.network import Judge

# docs/judge.md says how these were chosen. The more facts stand, the likelier it is that one of them only looks like
# a remark's subject, so each pair of bars runs from its first value with few facts to its second with many.
FEW, MANY = 3, 15
ENDS = (0.91, 0.95)
QUIET_ENDS = (0.95, 0.975)  # for a remark that does not plainly state something lasting, such as a question
STATES = 0.93
# What the scout must find for the judge to be asked: a fact's nearness, plus a share of the remark's news.
PROMISE, NEWS_SHARE = (-0.1, 0.45), 0.3
NEAR_TOO = (-1.0, 0.35)  # of a further fact, for the same remark
OVERRULES = 0.08  # below this, a rule's ending is dropped
_TIE = 0.15
_MOST_PAIRS = 3


class _Pair(NamedTuple):
    promise: float
    passage: Passage
    remark: Passage
    belief: Belief
    fact: str  # as the judge is shown it


def find_endings(
    judge: Judge, scout: Scouting, said: Sequence[Passage], standing: Sequence[Belief], speakers: set[str]
) -> dict[Passage, list[Belief]]:
    """Each remark that ends something, and what it ends. Other speakers speak for themselves."""
    pairs: list[_Pair] = []
    for passage in said:
        others = speakers - {passage.writer.key}
        pairs += _pairs(scout, passage, [b for b in standing if b.claim.subject.partition("'s ")[0] not in others])
    likeliest = sorted(pairs, key=lambda pair: -pair.promise)[:_MOST_PAIRS]
    chances = judge.ends([(pair.fact, pair.remark.text) for pair in likeliest], hasty=len(standing) > FEW)
    ending: dict[Belief, Passage] = {}
    for pair, chance in zip(likeliest, chances, strict=True):
        if pair.belief not in ending and _is_sure(judge, pair, chance, len(standing)):
            ending[pair.belief] = pair.remark
    by_remark = defaultdict(list)
    for belief, remark in ending.items():
        by_remark[remark].append(belief)
    return by_remark


def without_false_endings(judge: Judge, said: Sequence[Passage], ruled: Proposals, known: Beliefs) -> Proposals:
    """A new value for a single-valued slot is left alone, since both values cannot stand."""
    asked = iter(range(_MOST_PAIRS))

    def stands(claim: object, quotes: Sequence[Quote]) -> bool:
        passage = next((each for each in said if each.holds(quotes)), None)
        named = known.named(claim) if isinstance(claim, Claim) else []
        if passage is None or len(named) != 1 or (fact := premise(named[0], passage.writer)) is None:
            return True
        return next(asked, None) is None or judge.ends([(fact, passage.text)])[0] >= OVERRULES

    return Proposals(
        tuple(
            replace(f, replaces=tuple(claim for claim in f.replaces if stands(claim, f.quotes))) for f in ruled.facts
        ),
        tuple(each for each in ruled.retractions if stands(each.target, each.quotes)),
    )


def _bar(bars: tuple[float, float], standing: int) -> float:
    return float(np.interp(standing, (FEW, MANY), bars))


def _is_sure(judge: Judge, pair: _Pair, chance: float, standing: int) -> bool:
    if chance >= _bar(ENDS, standing) and pair.remark != pair.passage:  # the sentences around it may take it back
        chance = min(chance, *judge.ends([(pair.fact, pair.passage.text)]))
    if chance >= _bar(QUIET_ENDS, standing):
        return True
    return chance >= _bar(ENDS, standing) and max(judge.lasts([each.text for each in pair.remark.apart()])) >= STATES


def _pairs(scout: Scouting, passage: Passage, standing: Sequence[Belief]) -> Iterator[_Pair]:
    if not (shown := [(belief, text) for belief in standing if (text := premise(belief, passage.writer))]):
        return
    remarks = passage.remarks()
    facts = np.stack([hunch.vector for hunch in scout([text for _, text in shown])])
    for remark, hunch in zip(remarks, scout([remark.text for remark in remarks]), strict=True):
        nearness = facts @ hunch.vector
        nearest = np.argsort(-nearness, kind="stable")[:_MOST_PAIRS]
        best = nearest[0]
        for index in nearest:
            promise = float(nearness[index]) + NEWS_SHARE * (hunch.news + hunch.lasts) / 2
            # One sentence may have given a fact and a note, or two facts.
            tied = shown[index][0].since == shown[best][0].since and nearness[best] - nearness[index] < _TIE
            if promise >= _bar(PROMISE, len(shown)) and (tied or nearness[index] >= _bar(NEAR_TOO, len(shown))):
                yield _Pair(promise, passage, remark, *shown[index])
