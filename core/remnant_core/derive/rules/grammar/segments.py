"""Cuts a sentence where one clause ends and the next begins, and finds each one's subject and verb."""

from msgspec import Struct

from remnant_core.derive.rules.grammar.lexicon import (
    ADVERBS,
    DETERMINERS,
    FINITE,
    LINKS,
    MODALS,
    NEGATIONS,
    PREPOSITIONS,
    WORDS,
    Form,
)
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Verb, read_verb

_SKIPPED = ADVERBS | WORDS["openers"] | {",", "so", "and", "but", "then", "plus", "that"}
_STOPS = frozenset({";", ":", "—", "–", "-", "--", "...", "…", "(", ")"})
_SUBJECT_PRONOUNS = frozenset(
    {
        "i",
        "we",
        "he",
        "she",
        "it",
        "they",
        "you",
        "there",
        "that",
        "this",
        "everything",
        "someone",
        "somebody",
        "everyone",
    }
)
_AUXILIARIES = MODALS | {"am", "is", "are", "was", "were", "has", "have", "had", "do", "does", "did"}
_ALWAYS_LINKS = WORDS["conditions"] | {
    "because",
    "although",
    "which",
    "who",
    "where",
    "when",
    "whenever",
    "but",
    "while",
}
_NOUNS_TOO = Form.BASE | Form.GERUND
_LONGEST_SUBJECT = 8


class Core(Struct, frozen=True):
    """A subject, which may be empty, and its verb, as positions in the tokens."""

    start: int
    verb_start: int
    verb: Verb


class Segment(Struct):
    link: str  # the word or mark that joins it to the one before; "" where it is embedded with none
    tokens: list[Token]
    offset: int


def skip_openers(tokens: Tokens, at: int) -> int:
    while at < len(tokens):
        token = tokens[at]
        following = tokens[at + 1] if at + 1 < len(tokens) else token
        if token.low in PREPOSITIONS and following.kind is Kind.DATE:
            at += 2
        elif token.low == "that" and following.low in _AUXILIARIES:
            break
        elif token.low in ("update", "note", "no", "right", "great", "cool") and following.kind is not Kind.MARK:
            if following.low not in ("i", "we"):
                break
            at += 1
        elif token.low in _SKIPPED or token.kind is Kind.DATE or (token.kind is Kind.MARK and token.low not in _STOPS):
            at += 1
        else:
            break
    return at


def find_core(tokens: Tokens, at: int) -> Core | None:
    """The subject and finite verb that begin at `at`."""
    if at >= len(tokens):
        return None
    first = tokens[at]
    if first.low in _SUBJECT_PRONOUNS and (verb := read_verb(tokens, at + 1, FINITE)):
        return Core(at, at + 1, verb)
    if not (first.plain or first.low in DETERMINERS or first.low in ("me", "one")):
        return None
    if first.low in ("got", "been", "had", "went", "was", "stop") or (
        first.form & Form.PAST
        and not first.form & Form.BASE
        and first.low not in ("preferred", "expected", "estimated")
    ):
        return None
    second = tokens[min(at + 1, len(tokens) - 1)]
    noun_like = second.plain or second.low in _AUXILIARIES or (second.low in ADVERBS and first.form & _NOUNS_TOO)
    if first.form and not noun_like:
        return None
    if (
        first.form == Form.BASE
        and first.lemma in WORDS["ordering verbs"]
        and second.low not in _AUXILIARIES
        and (second.form == Form.THIRD or second.form == Form.BASE)
        and not any(t.low in _AUXILIARIES for t in tokens[at : at + 4])
    ):
        return None  # "keep replies short"
    for end in range(at + 1, min(at + _LONGEST_SUBJECT, len(tokens) - 1) + 1):
        last, token = tokens[end - 1], tokens[end]
        if last.plain or last.low in ("i", "me"):
            plural = last.low in ("i", "people") or first.low == "me" or _is_plural(last, end == 1)
            verb = read_verb(tokens, end, FINITE if plural or token.low in _AUXILIARIES else Form.THIRD | Form.PAST)
            stranded = (
                verb is not None
                and verb.end == end + 1
                and token.form == Form.THIRD
                and all(t.kind is Kind.MARK for t in tokens[verb.end : verb.end + 1])
            )
            if verb and not (stranded and token.plain) and not _is_still_the_subject(tokens, end):
                return Core(at, end, verb)
        joins = token.low == "and" and end + 1 < len(tokens) and (tokens[end + 1].low == "i" or first.low == "me")
        inner = (
            token.low in ("'s", "of", "for")
            or (
                token.low == "to"
                and last.low in ("move", "migration", "switch", "upgrade", "cutover", "trip", "flight", "commute")
            )
            or (last.low in ("of", "for", "and") and token.low in ("the", "my", "our"))
        )
        following = tokens[end + 1] if end + 1 < len(tokens) else token
        inner = (
            inner
            or (token.low in ("at", "on", "in", "with") and following.capital and first.low in DETERMINERS)
            or (token.low == "at" and following.low == "the" and first.low in ("my", "our"))
            or (last.low, token.low) == ("at", "the")
            or (last.low, token.low) == ("for", "me")
        )
        inner = inner or (first.low == "me" and token.low == "my")
        if not (token.plain or joins or inner or (token.low == "i" and last.low == "and")):
            break
    return None


def _is_plural(noun: Token, opens: bool) -> bool:
    """A noun that opens the sentence has a capital whether or not it is a name."""
    return noun.low.endswith("s") and (opens or not noun.capital)


def _is_still_the_subject(tokens: Tokens, at: int) -> bool:
    """In "my team meetings are" and "the release notes moved", what looks like a verb is a noun."""
    if not tokens[at].plain:
        return False
    if (
        tokens[at].form & Form.PAST
        and any(token.low in ("is", "are") for token in tokens[at + 2 : at + 4])
        and all(token.plain for token in tokens[at : at + 3])
    ):
        return True
    for token in tokens[at + 1 : at + 3]:
        if token.low in ("is", "are", "was", "were", "has"):
            return True
        if not token.plain or token.capital:
            break
    following = tokens[at + 1] if at + 1 < len(tokens) else None
    if (
        following
        and tokens[at].form == Form.THIRD
        and following.low in ("have", "do", "will", "use", "run", "go", "live", "happen", "take", "target", "need")
    ):
        return True  # "our e2e tests use"
    return bool(
        following
        and tokens[at].form & (Form.THIRD | Form.BASE)
        and following.form & Form.PAST
        and following.low.endswith("ed")
    )


def asks(tokens: Tokens, at: int) -> bool:
    """Whether a question begins at `at`."""
    if at + 1 >= len(tokens):
        return False
    first, second = tokens[at], tokens[at + 1]
    if second.low == "not" and at + 2 < len(tokens):
        second = tokens[at + 2]
    if first.low in _AUXILIARIES:
        asked = tokens[-1].low == "?" and (second.low in DETERMINERS or second.capital)
        return asked or second.low in _SUBJECT_PRONOUNS
    return first.low in ("what", "how", "why", "any") or (
        first.low in WORDS["wh"] and tokens[-1].low == "?" and (at == 0 or second.low in _AUXILIARIES)
    )


def split(tokens: list[Token]) -> list[Segment]:
    segments = [Segment("start", [], 0)]
    for at, token in enumerate(tokens):
        current, low = segments[-1], token.low
        if low in _STOPS or (
            not token.capital and (low in LINKS or low == "," or low in WORDS["conditions"]) and _opens(tokens, at)
        ):
            if current.tokens or low in _STOPS:
                segments.append(Segment(low, [], at + 1))
            elif low not in (",", "that") and current.link not in WORDS["conditions"]:
                current.link, current.offset = low, at + 1
            continue
        if _embeds(tokens, at, current):
            segments.append(Segment("", [], at))
        segments[-1].tokens.append(token)
    return [segment for segment in segments if segment.tokens]


def _opens(tokens: Tokens, at: int) -> bool:
    low = tokens[at].low
    if low == "so" and at and tokens[at - 1].lemma == "be":
        return False
    if low == "once" and lows(tokens[at + 1 : at + 2]) in (["a"], ["per"], ["every"]):
        return False
    following = tokens[at + 1] if at + 1 < len(tokens) else tokens[at]
    if (low in PREPOSITIONS and following.kind is Kind.DATE) or (low == "," and following.low == "like"):
        return False
    if low in _ALWAYS_LINKS:
        return not (at == 0 and asks(tokens, at))
    if at + 1 < len(tokens) and tokens[at + 1].low in _ALWAYS_LINKS:
        return True
    start = skip_openers(tokens, at + 1)
    if start >= len(tokens):
        return False
    if low == "and" and at == 1 and tokens[0].low == "me":
        return False
    if low == "and" and tokens[start].low == "i" and _is_joint_subject(tokens, at):
        return False
    if low in ("before", "after") and following.form == Form.GERUND:
        return False
    if asks(tokens, start) or find_core(tokens, start) or tokens[start].low in ("i", "we", "let"):
        return True
    if low == "," and (tokens[start].low in ("been", "got") or tokens[at + 1].low in ("no", "not")):
        return True
    if low == "since":
        return bool(tokens[start].form & Form.GERUND)
    if low not in (",", "and", "so", "then") or not (
        verb := read_verb(tokens, start, (FINITE | Form.GERUND) if low == "," else FINITE)
    ):
        return False
    # In "I like music and dance" the last word is a noun; a verb has something after it.
    after = tokens[verb.end] if verb.end < len(tokens) else None
    certain = tokens[start].low in _AUXILIARIES | NEGATIONS or tokens[start].form & Form.PAST
    if tokens[start].form == Form.GERUND:
        return tokens[start].lemma in ("live", "work", "use", "go", "switch", "shoot", "run", "drive", "host")
    return bool(certain) or (after is not None and after.kind is not Kind.MARK and after.low not in ("and", "or"))


def _is_joint_subject(tokens: Tokens, at: int) -> bool:
    """ "My wife and I", as opposed to "I love my wife and I ..."."""
    start = at
    while start > 0 and at - start < 4 and tokens[start - 1].plain and not tokens[start - 1].form & Form.PAST:
        start -= 1
    if start > 0 and tokens[start - 1].low in ("my", "the"):
        start -= 1
    if start == at or not (tokens[at - 1].capital or tokens[start].low in ("my", "the")):
        return False
    before = tokens[start - 1] if start else None
    return before is None or before.kind in (Kind.MARK, Kind.DATE) or before.low in LINKS or before.low in _SKIPPED


def _embeds(tokens: Tokens, at: int, current: Segment) -> bool:
    """Whether a clause begins here with no word to mark it: "I think I ...", "she says my ..."."""
    if not current.tokens or skip_openers(current.tokens, 0) == len(current.tokens):
        return False
    before, low = tokens[at - 1].low, tokens[at].low
    if before in _AUXILIARIES and (len(current.tokens) < 5 or tokens[-1].low == "?") and before not in ("is", "was"):
        return False
    if low in ("i", "we", "he", "she", "they"):
        return before != "and"
    fronted = current.link in ("after", "since") or current.tokens[0].low in ("after", "since")
    if fronted and low in ("my", "our") and len(current.tokens) <= 4 and tokens[at - 1].plain and find_core(tokens, at):
        return not any(token.low in ("i", "we") for token in current.tokens)
    reports = (
        before in WORDS["factive"]
        or before in WORDS["reporting"] - {"write", "quote", "goes", "reads"}
        or before in ("think", "know", "guess", "hope")
    )
    return (reports or low in ("you", "it")) and find_core(tokens, at) is not None and before not in _AUXILIARIES
