"""What the wording of a quote shows: which words it holds, whose they are, and whether it asserts them."""

import re
from collections.abc import Set
from enum import Enum, auto

from msgspec import Struct

from remnant_core.text.names import find_names
from remnant_core.text.terms import UNSPACED, fold, terms
from remnant_core.text.wordlists import load_words

_WORDS = load_words(__file__)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_CLAUSE_END = re.compile(
    r"[.!?;:,]+\s+|[。！？；，\n]+|\s[-–—]\s|\s(?=(?:but|because|so|though|although)\s)|\s(?=and (?:i|we|my|now)\b)",
    re.I,
)
_ASKS = re.compile(r"[?？؟]\W*$")
_SAME_ROOT_CHARS = 5


def _either(name: str) -> str:
    return "|".join(sorted(map(re.escape, _WORDS[name]), key=len, reverse=True))


def _cues(name: str, extra: str = "") -> re.Pattern[str]:
    spaced = (re.escape(word) for word in _WORDS[name] if not _UNSPACED.match(word))
    unspaced = "".join(f"|{word}" for word in _WORDS[name] if _UNSPACED.match(word))
    return re.compile(rf"\b(?:{'|'.join(spaced)})\b{unspaced}{extra}", re.IGNORECASE)


NEGATION = _cues("negation", r"|n't\b")
AGAINST = _cues("against")
ENDING = _cues("ending")
CONDITION = _cues("condition")
POSSIBILITY = _cues("possibility")
THE_USER = _cues("user")
ENGLISH = _cues("english")
# They look like denials, and deny nothing.
_IDIOM = re.compile(r"\b(?:can't|cannot) (?:wait|believe|get enough|stop)|\bnot (?:only|just)\b|不错|不过|不仅", re.I)
_PAST_HABIT = re.compile(r"(?<!'m )(?<!am )(?<!got )(?<!get )\bused to\b", re.IGNORECASE)
_JUST_ENDED = re.compile(rf"{ENDING.pattern} (?:(?:the|an?|my|our|their|of|job|at) )*$", re.IGNORECASE)
_QUESTION = re.compile(rf"\W*(?:(?:and|but|so) )?(?:{_either('question')})(?:n't)?\b", re.IGNORECASE)
_VERB = rf"(?:'s\b|,? (?:(?:{_either('auxiliaries')})\b|\w+n't\b|[a-z]+(?:s|ed)\b))"
_PERSON = re.compile(
    r"\b(?:(?P<speaker>(?i:i|we|me|us))\b"
    rf"|(?i:my|our|his|her|their) (?:\w+ )?(?P<relative>{_either('people')})(?:,? [A-Z]\w+)?(?={_VERB})"
    r"|(?P<pronoun>(?i:he|she|they))\b"
    rf"|(?P<name>[A-Z]\w+)(?={_VERB}))"
)


def words(text: str) -> set[str]:
    """Stems of the words that carry meaning; in an unspaced script, single characters."""
    return {term for term in terms(text) if len(term) == 1 or not _UNSPACED.match(term)}


def coverage(wanted: Set[str], found: Set[str]) -> float:
    """The share of `wanted` in `found`. Long words match by their beginning, since only English is stemmed well."""
    roots = {word[:_SAME_ROOT_CHARS] for word in found if word.isalpha()}
    matched = sum(
        word in found or (len(word) > _SAME_ROOT_CHARS and word[:_SAME_ROOT_CHARS] in roots) for word in wanted
    )
    return matched / len(wanted) if wanted else 0


def particulars(sentence: str) -> set[str]:
    """The words of its names and numbers: what a model must not supply by itself."""
    names = " ".join(find_names(THE_USER.sub("the", sentence)))
    return words(names) | {word for word in words(sentence) if any(map(str.isdigit, word))}


def plain(text: str) -> str:
    return text.replace("’", "'")


def is_negative(text: str) -> bool:
    return any(cue.search(_IDIOM.sub("", plain(text))) for cue in (NEGATION, AGAINST))


LIKING = words(" ".join(_WORDS["liking"]))
GROUP = words(" ".join(_WORDS["group"]))


class Person(Enum):
    UNSTATED = auto()
    SPEAKER = auto()
    OTHER = auto()


class Mention(Struct, frozen=True):
    """Where a passage comes to a value."""

    before: str  # all that precedes the value
    lead: str  # what precedes it within its clause
    clause: str

    @classmethod
    def of(cls, value: Set[str], passage: str) -> list["Mention"]:
        """One for each clause that holds as much of the value as any does."""
        passage = plain(passage)
        cuts = [0, *(end.end() for end in _CLAUSE_END.finditer(passage))]
        clauses = [(start, passage[start:end]) for start, end in zip(cuts, [*cuts[1:], len(passage)], strict=True)]
        scores = [coverage(value, words(clause)) for _, clause in clauses]
        mentions = []
        for (start, clause), score in zip(clauses, scores, strict=True):
            if score == max(scores) and clause.strip():
                hits = (token.start() for token in _TOKEN.finditer(clause) if coverage(value, words(token[0])))
                at = next(hits, len(clause))
                mentions.append(cls(passage[: start + at], clause[:at], clause))
        return mentions

    @property
    def asked(self) -> bool:
        """Outside English a question mark is all there is to go by."""
        return bool(_ASKS.search(self.clause) and (_QUESTION.match(self.clause) or not ENGLISH.search(self.clause)))

    @property
    def denied(self) -> bool:
        return bool(NEGATION.search(_IDIOM.sub("", self.lead)) or _PAST_HABIT.search(self.lead))

    @property
    def ended(self) -> bool:
        return bool(_JUST_ENDED.search(self.lead))

    @property
    def person(self) -> tuple[Person, str]:
        """The last person whom the passage made the subject of a verb before the value, and its word for them."""
        text = self.before + self.clause[len(self.lead) :]
        names = {fold(word) for name in find_names(text) for word in name.split()}
        for match in reversed(list(_PERSON.finditer(text))):
            if match.end() > len(self.before) or (match["name"] and fold(match["name"]) not in names):
                continue
            if match["speaker"]:
                return Person.SPEAKER, ""
            return Person.OTHER, match["relative"] or match["name"] or ""
        return Person.UNSTATED, ""
