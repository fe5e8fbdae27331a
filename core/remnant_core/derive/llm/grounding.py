"""Whether a quote supports a claim, and whether the one who said it can vouch for it.

These checks read wording, not meaning. They stop inventions and the common misreadings, and they err towards
refusing, since a wrong fact is worse than none.
"""

import re
from collections.abc import Iterable, Set

from msgspec import Struct

from remnant_core.derive.llm import wording
from remnant_core.derive.llm.excerpts import Excerpt
from remnant_core.derive.llm.quotes import Evidence, find_quote
from remnant_core.derive.llm.vocabulary import PREDICATES, USER, WORK_TYPES
from remnant_core.derive.llm.wording import Mention, Person, coverage, is_negative, particulars, words
from remnant_core.episodes.model import Role
from remnant_core.facts.model import Cardinality, FactType, Quote
from remnant_core.text.terms import fold

_MOST_OF_THE_VALUE = 0.6
_SOME_OF_THE_SENTENCE = 0.3  # the rest is the rewording into the third person
_ABOUT_A_PARTY = re.compile(r"\b(?:you|your|i am|i'm|my name|call me)\b", re.IGNORECASE)
_RULES = (FactType.INSTRUCTION, FactType.WORKFLOW, FactType.CONSTRAINT, FactType.SOLUTION)
_TAKEN_FOR_GRANTED = (FactType.RELATIONSHIP, FactType.INSTRUCTION)
_WISHES = (FactType.GOAL, FactType.PREFERENCE, *_RULES)


class Statement(Struct, kw_only=True, frozen=True):
    """What a fact claims, whether it is stored or proposed. The slot's fields are empty where it has none."""

    sentence: str
    subject: str
    predicate: str
    object: str
    cardinality: Cardinality
    fact_type: FactType

    @property
    def value(self) -> set[str]:
        """The words that a quote for it must hold."""
        return words(self.object) or _own_words(self.sentence) - words(self.subject)

    @property
    def slot(self) -> tuple[str, str]:
        return fold(self.subject).removeprefix("the "), re.sub(r"[\s_-]+", "_", fold(self.predicate))

    @property
    def negative(self) -> bool:
        return is_negative(f"{self.sentence} {self.predicate.replace('_', ' ')}")

    @property
    def slot_is_negative(self) -> bool:
        slot = f"{self.predicate.replace('_', ' ')} {self.object}"
        return is_negative(slot) or bool(wording.ENDING.search(slot))

    @property
    def belies_its_slot(self) -> bool:
        """As "The user no longer likes olives" does `likes: olives`, which it would reinforce."""
        denies = any(mention.denied or mention.ended for mention in Mention.of(self.value, self.sentence))
        return denies and not self.slot_is_negative


def _own_words(text: str) -> set[str]:
    return words(wording.THE_USER.sub("the", text))


def _is_speaker(subject: str, excerpt: Excerpt) -> bool:
    return fold(subject) in (USER, fold(excerpt.speaker or USER))


def ground(claim: Statement, evidence: Evidence, shown: Iterable[Excerpt], past: bool = False) -> list[Quote] | None:
    """The quotes that the claim rests on, the evidence last; None if it is not supported.

    A name may come from another message that was shown. That one is then quoted too, so that erasure follows it.
    """
    excerpt, value = evidence.excerpt, claim.value
    here = words(excerpt.text) | words(excerpt.speaker or "")
    rest = _own_words(claim.sentence) - words(claim.predicate) - words(claim.subject)
    if (
        coverage(value, words(evidence.passage)) < _MOST_OF_THE_VALUE
        or not coverage(value, words(claim.sentence))
        or (rest and coverage(rest, here) < _SOME_OF_THE_SENTENCE)
        or not any(
            _asserts(m, claim, past) and _is_about(m, claim, evidence) for m in Mention.of(value, evidence.passage)
        )
    ):
        return None
    needed = particulars(claim.sentence) | particulars(claim.object) | (_own_words(claim.subject) - wording.GROUP)
    missing = {word for word in needed if not coverage({word}, here)}
    quotes = []
    for other in reversed(list(shown)):
        if _precedes(other, excerpt) and (supplied := missing & words(other.text)):
            missing -= supplied
            quotes.append(Quote(other.episode.episode_id, other.start, other.end))
    return None if missing else [*quotes, evidence.quote]


def ends(claim: Statement, evidence: Evidence) -> bool:
    """Whether the quote says that a stored fact has stopped being true."""
    passage, value = wording.plain(evidence.passage), claim.value
    known = PREDICATES.get(claim.slot[1])
    slot_words = words(known.spoken_as) if known else set()
    if coverage(value, words(passage)) < _MOST_OF_THE_VALUE and not (value := slot_words & words(passage)):
        return False
    its_words = words(f"{claim.sentence} {claim.predicate}") | slot_words
    if claim.fact_type is FactType.PREFERENCE or its_words & wording.LIKING:
        its_words |= wording.LIKING
    return any(
        not (mention.asked or wording.CONDITION.search(mention.lead) or wording.POSSIBILITY.search(mention.lead))
        and (_turns(mention, claim, its_words) or not wording.ENGLISH.search(passage))
        and _is_about(mention, claim, evidence)
        for mention in Mention.of(value, passage)
    )


def _turns(mention: Mention, claim: Statement, its_words: Set[str]) -> bool:
    """The cue must bear on the fact itself: "I finished a shift at the clinic" ends a shift, not a job."""
    cues = [wording.ENDING]
    if not claim.negative:
        cues += [wording.NEGATION, wording.AGAINST]
    elif not is_negative(mention.clause):
        if words(mention.lead) and words(mention.lead) <= its_words:  # "I love olives now"
            return True
    elif wording.AGAINST.search(mention.clause) and not wording.NEGATION.search(claim.sentence):
        cues += [wording.NEGATION]  # "I'm not allergic to kiwi"
    at, clause = len(mention.lead), mention.clause
    gaps = (
        clause[cue.end() : at] if cue.start() < at else clause[at : cue.start()]
        for pattern in cues
        for cue in pattern.finditer(clause)
    )
    return any(words(gap) <= its_words for gap in gaps)


def quotes_value(claim: Statement, evidence: Evidence) -> bool:
    """Stricter than `ground`, for a stored value that is to be used in place of the model's."""
    whole = coverage(claim.value, words(evidence.passage)) == 1
    return whole or bool(claim.object and find_quote(claim.object, evidence.passage))


def _precedes(other: Excerpt, excerpt: Excerpt) -> bool:
    same_session = other.episode.session_id == excerpt.episode.session_id
    return same_session and other.episode.occurred_at <= excerpt.episode.occurred_at


def _asserts(mention: Mention, claim: Statement, past: bool) -> bool:
    """Not asked, supposed or denied, unless the claim says as much itself."""
    sentence, single = wording.plain(claim.sentence), claim.cardinality is Cardinality.ONE
    if mention.asked:
        # "Could you book a table for my daughter Mia?" takes the daughter for granted.
        if single or claim.fact_type not in _TAKEN_FOR_GRANTED or wording.CONDITION.search(mention.lead):
            return False
    else:
        for cue, fitting in ((wording.CONDITION, _RULES), (wording.POSSIBILITY, _WISHES)):
            if cue.search(mention.lead) and (single or not (claim.fact_type in fitting or cue.search(sentence))):
                return False
    if mention.ended and not past and claim.slot[1] in PREDICATES and not claim.slot_is_negative:
        return False
    if mention.denied and not past:
        return not single and (claim.negative or bool(wording.ENDING.search(sentence)))
    if wording.NEGATION.search(sentence) and wording.ENGLISH.search(mention.clause):
        around = mention.before + mention.clause
        return is_negative(around) or bool(wording.ENDING.search(around))
    return True


def _is_about(mention: Mention, claim: Statement, evidence: Evidence) -> bool:
    excerpt = evidence.excerpt
    about_speaker = _is_speaker(claim.subject, excerpt)
    if excerpt.part.role is not Role.USER:
        personal = about_speaker or wording.THE_USER.search(f"{claim.subject} {claim.sentence}")
        chatting = _ABOUT_A_PARTY.search(mention.before + mention.clause[len(mention.lead) :])
        return claim.fact_type in WORK_TYPES and not personal and not chatting
    person, word = mention.person
    if not claim.subject:
        return person is not Person.OTHER or not word or _names(words(claim.sentence), word)
    if about_speaker:
        stated = f"{claim.predicate} {claim.object}" if claim.predicate else claim.sentence
        return person is not Person.OTHER or _names(words(stated), word)
    named_here = coverage(_own_words(claim.subject), words(evidence.passage))
    # "We" may be the team or the project, which the passage need not name.
    return bool(named_here) or not (re.search(r"\bI\b", mention.lead) or word)


def _names(found: Set[str], word: str) -> bool:
    return bool(coverage(words(word), found))
