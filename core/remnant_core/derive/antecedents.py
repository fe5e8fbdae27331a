"""A name that a pronoun stood for came from an earlier turn. That turn is a source too, so that erasure follows it."""

from collections.abc import Sequence

from msgspec.structs import replace

from remnant_core.derive.proposals import Proposals, ProposedFact
from remnant_core.episodes.model import Episode
from remnant_core.facts.model import Quote
from remnant_core.text.names import find_names


def quote_antecedents(proposals: Proposals, episode: Episode, earlier: Sequence[Episode]) -> Proposals:
    return replace(proposals, facts=tuple(_with_antecedents(fact, episode, earlier) for fact in proposals.facts))


def _with_antecedents(fact: ProposedFact, episode: Episode, earlier: Sequence[Episode]) -> ProposedFact:
    own = " ".join([episode.raw_content, *(part.speaker or "" for part in episode.parts)]).casefold()
    in_slot = (name for name in (fact.subject, fact.object) if name and name[0].isupper())
    quotes = []
    for name in dict.fromkeys([*in_slot, *find_names(fact.fact)]):
        if name.casefold() not in own and (turn := next((e for e in reversed(earlier) if name in e.raw_content), None)):
            start = turn.raw_content.rindex(name)
            quotes.append(Quote(turn.episode_id, start, start + len(name)))
    return replace(fact, quotes=tuple(dict.fromkeys([*quotes, *fact.quotes])))
