"""Puts an episode to the judge, beside what the rules made of it and the facts that stand."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from remnant_core.derive.judged.coverage import drawn_from, loses_news, loses_particulars, names_something, wording
from remnant_core.derive.judged.endings import find_endings, without_false_endings
from remnant_core.derive.judged.notes import end_notes_beside, note
from remnant_core.derive.judged.passages import Passage, passages
from remnant_core.derive.judged.scouting import Scouting
from remnant_core.derive.proposals import Claim, Proposals, ProposedFact
from remnant_core.derive.rules.beliefs import Belief, Beliefs, is_revisable
from remnant_core.episodes.model import Episode
from remnant_core.facts.model import FactType
from remnant_core.judge.network import Judge

# How sure the judge must be that a sentence is worth keeping, and the scout for it to be asked about one of several.
LASTS, MAY_LAST = 0.6, 0.1
LASTS_BESIDE_NEWS = 0.3  # in a message that ends a fact, where it may give the new value
# The work on one episode is bounded, however long it is.
_MOST_PASSAGES = 40
_MOST_NOTES = 4


class Review:
    """For one run of episodes."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._scout = Scouting(judge)

    def amend(self, episode: Episode, earlier: Sequence[Episode], ruled: Proposals, known: Beliefs) -> Proposals:
        said, at = list(islice(passages(episode, earlier), _MOST_PASSAGES)), episode.occurred_at
        ruled = without_false_endings(self._judge, said, ruled, known)
        speakers = {part.speaker for turn in (*earlier, episode) for part in turn.parts if part.speaker}
        facts = list(ruled.facts)
        for remark, ended in find_endings(self._judge, self._scout, said, known.left_by(ruled, at), speakers).items():
            _record_change(remark, ended, facts, at)
        ruled = replace(ruled, facts=tuple(facts))
        ended_all = known.ended_in(ruled, at)
        unread = [alone for each in said for alone in each.apart() if _is_unread(alone, ruled, at, bool(ended_all))]
        kept = self._lasting(unread, LASTS_BESIDE_NEWS if ended_all else LASTS)
        amended = replace(ruled, facts=(*facts, *map(note, kept)))
        notes_ended = end_notes_beside(ended_all, known.left_by(amended, at)) if ended_all else ()
        return replace(amended, retractions=(*ruled.retractions, *notes_ended))

    def _lasting(self, unread: Sequence[Passage], sure: float) -> list[Passage]:
        stated = [alone for alone in unread if alone.stands_alone]
        hunches = dict(zip(stated, self._scout([alone.text for alone in stated]), strict=True))
        likely = sorted(stated, key=lambda alone: -hunches[alone].lasts)[:_MOST_NOTES]
        hasty = len(stated) > 1
        asked = [alone for alone in stated if alone in likely and (not hasty or hunches[alone].lasts >= MAY_LAST)]
        chances = self._judge.lasts([alone.text for alone in asked], hasty=hasty)
        return [alone for alone, chance in zip(asked, chances, strict=True) if chance >= sure]


def _is_unread(sentence: Passage, ruled: Proposals, at: datetime, changed: bool) -> bool:
    """Whether the rules made nothing of it, or too little."""
    if drawn := drawn_from(sentence, ruled.facts):
        return not changed and loses_particulars(sentence, wording(drawn), at)
    over = [each.target for each in ruled.retractions if sentence.holds(each.quotes)]
    values = " ".join(claim.object or claim.predicate for claim in over if isinstance(claim, Claim))
    return not over or loses_news(sentence, values, at)


def _record_change(remark: Passage, ended: Sequence[Belief], facts: list[ProposedFact], at: datetime) -> None:
    """What the rules made of the news takes the old facts' place. If that leaves much out, its own words do."""
    news = remark.only([each for each in remark.sentences if not each.asks or names_something(each.text)])
    claims, drawn = tuple(belief.claim for belief in ended), drawn_from(news, facts)
    heirs = [fact for fact in drawn if is_revisable(fact)]
    begins_later = all((fact.valid_from or at) >= belief.since for fact in heirs for belief in ended)
    if len(heirs) == 1 and begins_later and not loses_news(news, wording(drawn), at):
        facts[facts.index(heirs[0])] = replace(heirs[0], replaces=(*heirs[0].replaces, *claims))
    else:
        kind = ended[0].kind
        facts.append(note(news, claims, FactType.FACTUAL if kind is FactType.CORRECTION else kind))
