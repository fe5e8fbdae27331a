"""The injection prompt: current facts, then dated episodes, within a budget of tokens. Pure."""

from collections.abc import Mapping, Sequence, Set
from datetime import date, datetime
from uuid import UUID

from msgspec import Struct

from remnant_core.episodes.model import Episode
from remnant_core.facts.model import Fact, FactType
from remnant_core.facts.validity import ends_at, holds, is_standing
from remnant_core.retrieval.block import as_line, wrap
from remnant_core.retrieval.episode_search import RankedEpisode
from remnant_core.retrieval.excerpts import CUT, WHOLE_TOKENS, excerpt, last_question, resolved_dates, wider_excerpt
from remnant_core.text.chunks import count_tokens
from remnant_core.text.terms import each_term, fold, terms

_FACTS, _OTHER_FACTS, _EPISODES = "## Facts", "## Facts that are not current", "## Episodes"
_FACTS_FIRST_SHARE = 0.4
_SMALLEST_EXCERPT = 12
_RESTATEMENT_CHARS = 300
_BRIEF_CHARS = 40
_WIDENED = 3
_OTHER_DAYS = 10


class Material(Struct, kw_only=True, frozen=True):
    """What bears on the query, best first."""

    facts: Sequence[Fact]
    rivals: Mapping[UUID, Sequence[Fact]]  # facts in open conflicts, and the other parties
    episodes: Sequence[tuple[RankedEpisode, Episode]]
    outdated: Set[UUID]  # episodes that gave a fact which no longer holds
    moment: datetime
    terms: Set[int]
    name_users: bool = False


class Prompt(Struct, frozen=True):
    text: str
    tokens: int
    shown: set[UUID]


def build_prompt(material: Material, budget: int) -> Prompt:
    draft = _Draft(material, budget)
    for fact in material.facts:
        if draft.used <= budget * _FACTS_FIRST_SHARE or not draft.facts:
            draft.add_fact(fact)
    for hit, episode in material.episodes:
        draft.add_episode(hit, episode)
    for fact in material.facts:
        draft.add_fact(fact)
    for hit, episode in material.episodes[:_WIDENED]:
        draft.widen(hit, episode)
    return draft.finish()


class _Draft:
    def __init__(self, material: Material, budget: int) -> None:
        self._material = material
        self._budget = budget
        self.used = count_tokens(wrap([]))
        self.facts: list[Fact] = []
        self._shown: set[UUID] = set()
        self._said: dict[str, UUID] = {}
        self._days: dict[UUID, set[date]] = {}  # on which the words of a shown episode were said
        self._sections: dict[str, dict[UUID, str]] = {_FACTS: {}, _OTHER_FACTS: {}, _EPISODES: {}}
        self._times: dict[UUID, tuple[datetime, datetime, int]] = {}

    def add_fact(self, fact: Fact) -> None:
        material, key = self._material, fact.semantic_id
        if key in self._shown:
            return
        current = holds(fact, material.moment)
        text = self._owner(fact.user_id) + fact.fact
        sameness = _sameness(text if current else f"{text} {fact.valid_from}")
        if sameness in self._said:
            return
        line = f"{_standing(fact, material.moment)}{text}{_dates(fact)}"
        rivals = material.rivals.get(key, ())
        if key in material.rivals:
            others = "".join(f" Against it: {rival.fact}" for rival in rivals)
            line = f"[unresolved conflict] {line}{others}"
        if self._take(_FACTS if current else _OTHER_FACTS, key, line):
            self.facts.append(fact)
            self._said[sameness] = key
            self._shown |= {key, *(rival.semantic_id for rival in rivals)}

    def add_episode(self, hit: RankedEpisode, episode: Episode) -> None:
        key, owner = episode.episode_id, self._owner(episode.user_id)
        if key in self._shown or self._restates_a_fact(episode):
            return
        limit = WHOLE_TOKENS
        while limit >= _SMALLEST_EXCERPT:
            text = excerpt(episode, hit.span, self._material.terms, limit)
            dates = resolved_dates(episode, text)
            question = last_question(hit.prompted_by[1]) if hit.prompted_by else None
            # "Yes" and "today" mean something else each time.
            sameness = _sameness(owner + _title(episode) + text) + dates + (question or "") * (len(text) < _BRIEF_CHARS)
            if sameness in self._said:
                self._add_day(self._said[sameness], episode.occurred_at.date())
                return
            if self._take(_EPISODES, key, self._line(episode, text + dates)):
                self._said[sameness], self._days[key] = key, {episode.occurred_at.date()}
                self._shown.add(key)
                self._times[key] = (episode.occurred_at, episode.created_at, episode.position)
                self._add_question(hit, question, owner)
                return
            limit = min(limit * 2 // 3, self._budget - self.used)

    def widen(self, hit: RankedEpisode, episode: Episode) -> None:
        """Spend what is left of the budget on more of an episode that was cut."""
        key = episode.episode_id
        if len(self._days.get(key, ())) == 1 and CUT in self._sections[_EPISODES][key]:
            text = wider_excerpt(episode, hit.span, hit.other_spans, self._material.terms)
            self._take(_EPISODES, key, self._line(episode, text + resolved_dates(episode, text)))

    def finish(self) -> Prompt:
        episodes = self._sections[_EPISODES]
        self._sections[_EPISODES] = {key: episodes[key] for key in sorted(episodes, key=self._times.__getitem__)}
        lines = [line for title, own in self._sections.items() if own for line in (title, *own.values())]
        text = wrap(lines) if lines else ""
        return Prompt(text, count_tokens(text), self._shown)

    def _line(self, episode: Episode, text: str) -> str:
        mark = "[past, since superseded] " if episode.episode_id in self._material.outdated else ""
        return f"{episode.occurred_at.date()} {mark}{self._owner(episode.user_id)}{_title(episode)}{text}"

    def _add_day(self, key: UUID, day: date) -> None:
        """The same words on another day may be another event, so the line that has them gains the date."""
        if (days := self._days.get(key)) and day not in days and len(days) <= _OTHER_DAYS:
            line = self._sections[_EPISODES][key].removeprefix("- ")
            if self._take(_EPISODES, key, f"{line[:-1]}, {day})" if len(days) > 1 else f"{line} (also on {day})"):
                days.add(day)

    def _add_question(self, hit: RankedEpisode, question: str | None, owner: str) -> None:
        if question and hit.prompted_by and (asker := hit.prompted_by[0]).episode_id not in self._sections[_EPISODES]:
            line = f"{asker.local_time.date()} {owner}{asker.speaker or asker.role}: {question}"
            if self._take(_EPISODES, asker.episode_id, line):
                self._times[asker.episode_id] = (asker.occurred_at, asker.created_at, asker.position)

    def _take(self, section: str, key: UUID, text: str) -> bool:
        """Add a line if it fits. It replaces the key's earlier one, as a whole turn does its question."""
        line, lines = f"- {as_line(text)}", self._sections[section]
        cost = _cost(line) - (_cost(lines[key]) if key in lines else 0) + (0 if lines else _cost(section))
        if fits := self.used + cost <= self._budget:
            lines[key] = line
            self.used += cost
        return fits

    def _owner(self, user_id: str) -> str:
        return f"[user {user_id}] " if self._material.name_users else ""

    def _restates_a_fact(self, episode: Episode) -> bool:
        if len(episode.raw_content) > _RESTATEMENT_CHARS or episode.episode_id in self._material.outdated:
            return False
        drawn = [fact.fact for fact in self.facts if episode.episode_id in fact.source_episode_ids]
        return bool(drawn) and set(terms(" ".join(drawn))).issuperset(each_term(episode.raw_content))


def _title(episode: Episode) -> str:
    return f"[{episode.title}] " if episode.title else ""


def _cost(line: str) -> int:
    return count_tokens(line + "\n")


def _sameness(text: str) -> str:
    return " ".join(fold(text).split()).rstrip(".!")


def _standing(fact: Fact, moment: datetime) -> str:
    if holds(fact, moment):
        return ""
    if not is_standing(fact):
        return "[in review] "
    if (end := ends_at(fact)) is not None and end <= fact.valid_from:
        return "[never true] "
    return "[not yet] " if fact.valid_from > moment else "[past] "


def _dates(fact: Fact) -> str:
    start, end = fact.valid_from.date(), ends_at(fact)
    if end is not None:
        return f" ({start} to {end.date()})" if end > fact.valid_from else ""
    return f" ({start})" if fact.fact_type is FactType.EVENT else f" (since {start})"
