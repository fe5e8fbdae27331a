"""Cuts a sentence into tokens. A date, a quotation or a fixed phrase is one token, and a contraction two."""

import re
from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.derive.rules.grammar.lexicon import (
    ADVERBS,
    FUNCTION_WORDS,
    NO_FORM,
    PREPOSITIONS,
    WORDS,
    Form,
    verb_of,
)
from remnant_core.text.dates import DateMention, Lean, find_dates


class Kind(Enum):
    WORD = auto()
    NUMBER = auto()
    CODE = auto()  # an address, a path, a version or an identifier
    DATE = auto()
    QUOTE = auto()
    MARK = auto()


class Token(Struct, eq=False):
    text: str
    low: str
    start: int
    end: int
    kind: Kind = Kind.WORD
    capital: bool = False
    lemma: str = ""
    form: Form = NO_FORM
    dates: dict[Lean, DateMention] = {}

    @property
    def plain(self) -> bool:
        """Whether it can be part of a noun phrase's content."""
        return self.kind not in (Kind.MARK, Kind.DATE) and (
            self.capital or self.kind is Kind.NUMBER or self.low not in _STRUCTURAL
        )


Tokens = Sequence[Token]

_STRUCTURAL = FUNCTION_WORDS | {"of", "'s", "am", "is", "are", "was", "were", "has", "have", "had", "does", "did", "do"}
_ARTICLES = ("a", "an", "the", "my", "our")
_NOT_NAMES = WORDS["not names"] | WORDS["openers"]
_TOKEN = re.compile(
    r"""(?P<quote>"[^"]{1,300}"|“[^”]{1,300}”|(?<!\w)['‘](?=\w)(?:[^'‘’]|(?<=\w)['’](?=\w)){1,200}['’](?!\w))
    |(?P<code>`[^`]{1,120}`|https?://\S*[\w/]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)(?:~?/|\.|[@\#])[^\W\d][\w./-]*\w)
    |(?P<number>(?:\+|\((?=\d{3}\)))?\d{1,5}\)?(?:[ -]\d{2,8}){2,5}\b|\+?\d{3,5}[ -]\d{4,7}\b
       |[$€£¥~]?\d+(?:[.,:/]\d+)*(?:\ ?[ap]\.?m\b|%|[a-z]{1,3}\b)?(?:/[a-z]+)?(?![\w-]))
    |(?P<word>\w+(?:[-./&'’+]\w+|(?-i::[A-Z]+))*(?:\+\+?|\#|(?<=s)['’](?=\ ))?)
    |(?P<mark>->|--|\.\.\.|[^\w\s*])""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTRIBUTIVE_DAY = re.compile(
    r"[A-Z]\w+day (?:mass|service|class|school|roast|market|league|meeting|group|standup"
    r"|mornings|afternoons|evenings|nights)\b"
)
_CLITIC = re.compile(r"(.+?)(n't|'m|'re|'ve|'ll|'d|'s|')")
_CLITICS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'": "'s"}
_RESPELT = {
    **{f"{aux}nt": f"{aux} not" for aux in ("do", "does", "did", "is", "are", "was", "have", "has")},
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    "im": "I am",
    "ive": "I have",
    "weve": "we have",
    "let's": "let us",
    "lets": "let us",
    "its": "it is",
    "gonna": "going to",
    "wanna": "want to",
    "u": "you",
    "ur": "your",
    "pls": "please",
    "plz": "please",
    "@": "at",
    "->": "to",
    "→": "to",
    "=": "is",
    "bc": "because",
    "thats": "that is",
    "shes": "she is",
    "hes": "he is",
    "abt": "about",
    "atm": "currently",
    "w": "with",
    "rn": "currently",
}
_NUMBER_WORDS = WORDS["numbers"]
_SPECIAL = ("openers", "pretence", "conditions", "jokes", "bygone", "passing")
_PHRASES = {entry for entry in FUNCTION_WORDS.union(*(WORDS[name] for name in _SPECIAL)) if " " in entry}
# These hold a subject or a verb of their own, so they are looked for but left in pieces.
_PHRASES -= {
    "i once",
    "we once",
    "when i was",
    "when we were",
    "as a student",
    "my character",
    "as a kid",
    "in college",
    "you know",
}
_PHRASE_STARTS = {tuple(phrase.split()[:2]) for phrase in _PHRASES}
_LONGEST_PHRASE = 5


def word(text: str, beside: Token) -> Token:
    """A word that the text implies at the place of `beside`."""
    lemma, form = verb_of(text.lower())
    return Token(text, text.lower(), beside.start, beside.start, lemma=lemma, form=form)


def implied(text: str, beside: Token) -> list[Token]:
    return [replace(word(piece, beside), kind=Kind.WORD if piece.isalpha() else Kind.MARK) for piece in text.split()]


def tokenize(text: str, start: int, end: int, anchor: datetime) -> list[Token]:
    sentence = text[start:end]
    dates = _dates(sentence, anchor)
    tokens: list[Token] = []
    at = 0
    while found := _TOKEN.search(sentence, at):
        first, at = found.span()
        if (readings := dates.get(first)) and not _ATTRIBUTIVE_DAY.match(sentence, first):
            at = max(mention.end for mention in readings.values())
            spelt = sentence[first:at]
            tokens.append(Token(spelt, spelt.lower(), start + first, start + at, Kind.DATE, dates=readings))
        elif found.group() == "its" and tokens and _governs(tokens[-1]):
            tokens.append(Token("its", "its", start + first, start + at))  # not a careless "it's"
        else:
            tokens += _read(found.group(), Kind[(found.lastgroup or "").upper()], start + first, start + at)
    _settle_apostrophes(tokens)
    tokens = _join_phrases(tokens)
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.low == "one" and after.plain and before.low not in ("this", "that", "the", "no", "which", "a"):
            token.kind = Kind.NUMBER
        elif before.lemma == "be" and token.low.endswith("ing") and token.plain and after.low in _ARTICLES:
            token.form = Form.GERUND  # a verb that is not listed
    for at, token in enumerate(tokens):
        opening = at == 0 or tokens[at - 1].low in (":", "-", "—", "–")
        if token.capital and (opening or token.text.isupper()) and token.low not in ("us", "it", "go"):
            token.capital = not (token.form or token.low in _STRUCTURAL or token.low in _NOT_NAMES)
        elif token.capital and opening:
            token.capital = False
        if (
            opening
            and token.text.istitle()
            and token.kind is Kind.WORD
            and not token.capital
            and token.low not in _STRUCTURAL
        ):
            following = tokens[at + 1 : at + 2]
            token.capital = bool(
                following
                and following[0].capital
                and not token.form
                and token.low != "new"
                and token.low not in WORDS["openers"]
            )
        if token.capital and opening and _is_common_noun(tokens, at):
            token.capital = False
        if token.capital:
            token.form = NO_FORM
    return tokens


def _governs(token: Token) -> bool:
    return token.low in PREPOSITIONS or bool(
        token.form and token.lemma not in ("think", "know", "guess", "say", "hope")
    )


def _dates(sentence: str, anchor: datetime) -> dict[int, dict[Lean, DateMention]]:
    """Which Friday is meant depends on a tense that is not known yet, so each reading is kept."""
    dates = {mention.start: {Lean.FUTURE: mention} for mention in find_dates(sentence, anchor, Lean.FUTURE)}
    for mention in find_dates(sentence, anchor, Lean.PAST) if dates else ():
        dates.setdefault(mention.start, {})[Lean.PAST] = mention
    return dates


def _read(text: str, kind: Kind, start: int, end: int) -> list[Token]:
    if kind is Kind.WORD and text.islower() and text.isalpha() and text not in _RESPELT and text not in _NUMBER_WORDS:
        return [Token(text, text, start, end, kind, False, *verb_of(text))]  # most words, by the short way
    low = text.lower().replace("’", "'")
    if text == "&":
        return [Token(text, "and", start, end)]
    if low in _RESPELT and (len(text) > 1 or not text.isupper()):
        pieces = _RESPELT[low].split()
    elif kind is not Kind.WORD:
        return [Token(text, low, start, end, kind)]
    elif clitic := _CLITIC.fullmatch(low):
        pieces = [text[: len(clitic[1])], _CLITICS.get(clitic[2], clitic[2])]
    else:
        pieces = [text]
    tokens = []
    for piece in pieces:
        low = piece.lower()
        kind = Kind.WORD
        if low in _NUMBER_WORDS or re.fullmatch(r"\d+-\d+", low):
            kind = Kind.NUMBER
        elif not low.isalpha() and re.search(r"[\d_./+#]", low):
            kind = Kind.CODE
        uncased = piece.isalpha() and piece.upper() == low  # in English text, a word in such a script is a name
        capital = kind is not Kind.NUMBER and (uncased or (low != piece.replace("’", "'") and low != "i"))
        tokens.append(Token(piece, low, start, end, kind, capital, *verb_of(low)))
    return tokens


def _settle_apostrophes(tokens: list[Token]) -> None:
    """'s is "is", "has", a possessive or part of a name, by what stands around it."""
    for at in range(len(tokens) - 1, 1, -1):
        placed = any(token.low in ("at", "to", "from") for token in tokens[max(0, at - 3) : at - 1])
        ends = at + 1 == len(tokens) or not tokens[at + 1].plain
        last = all(token.kind is Kind.MARK for token in tokens[at + 1 :])
        named = tokens[at - 1].capital and (placed or last) and ends
        if tokens[at].low == "'s" and (named or tokens[at - 1].low in ("master", "bachelor")):
            name = tokens.pop(at - 1)
            tokens[at - 1] = replace(name, text=f"{name.text}'s", low=f"{name.low}'s")
    for at, token in enumerate(tokens[1:-1], 1):
        if token.low != "'s":
            continue
        after = next((t for t in tokens[at + 1 :] if t.low not in ADVERBS), tokens[-1])
        verbal = after.form & (Form.PARTICIPLE | Form.GERUND) and not after.form & Form.BASE and not after.capital
        if (
            tokens[at - 1].low in FUNCTION_WORDS
            or tokens[at - 1].low in ("name", "title", "number")
            or (not after.plain and after.kind is not Kind.MARK)
        ):
            pass
        elif after.kind is Kind.WORD and not (
            verbal
            or (after.capital and not tokens[at - 1].capital and not _has_verb(tokens[:at]))
            or after.low in ("allergic", "due", "gone", "done", "dead", "fine")
        ):
            continue
        perfect = after.form & Form.PARTICIPLE and after.lemma not in (
            "call",
            "name",
            "base",
            "marry",
            "set",
            "schedule",
        )
        tokens[at] = word("has" if perfect else "is", token)
        tokens[at].end = token.end


def _has_verb(opening: list[Token]) -> bool:
    """After "I cancelled my mum", 's can only be a possessive."""
    return len(opening) > 3 and opening[-2].low in ("my", "our", "the") and bool(opening[-3].form & Form.PAST)


def _join_phrases(tokens: list[Token]) -> list[Token]:
    lows = [token.low for token in tokens]
    joined, at = [], 0
    while at < len(tokens):
        size = 1
        if tuple(lows[at : at + 2]) in _PHRASE_STARTS:
            sizes = range(min(_LONGEST_PHRASE, len(tokens) - at), 1, -1)
            size = next((n for n in sizes if " ".join(lows[at : at + n]) in _PHRASES), 1)
            if lows[at : at + 3] == ["a", "lot", "of"] or (
                lows[at + 1] == "of" and lows[at - 1] in WORDS["determiners"]
            ):
                size = 1
        phrase = " ".join(lows[at : at + size])
        joined.append(tokens[at] if size == 1 else Token(phrase, phrase, tokens[at].start, tokens[at + size - 1].end))
        at += size
    return joined


def lows(tokens: Tokens) -> list[str]:
    return [token.low for token in tokens]


def spell(tokens: Tokens) -> str:
    return join_words([token.text for token in tokens])


def join_words(words: Sequence[str]) -> str:
    return "".join(text if text in (",", "'s", "%") else f" {text}" for text in words).strip()


def _is_common_noun(tokens: list[Token], at: int) -> bool:
    """ "Team lunch" and "Gate code" owe their capital to the start of the sentence."""
    return (
        tokens[at].text.istitle()
        and tokens[at].low in WORDS["common openers"]
        and not any(t.capital for t in tokens[at + 1 : at + 2])
    )
