"""Noun phrases: where they end, what they name, and their canonical form."""

import re

from remnant_core.derive.rules.grammar.lexicon import ADVERBS, DETERMINERS, PREPOSITIONS, WORDS, Form, singular
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, spell

_VAGUE = (
    WORDS["pronouns"] | WORDS["wh"] | {"this", "that", "these", "those", "your", "his", "her", "their", "its"}
) | {
    *(
        "thing",
        "things",
        "stuff",
        "idea",
        "ideas",
        "way",
        "lot",
        "bit",
        "both",
        "all",
        "more",
        "other",
        "others",
        "same",
    ),
    *(
        "such",
        "sound",
        "look",
        "part",
        "kind",
        "rest",
        "latter",
        "former",
        "suggestion",
        "suggestions",
        "tips",
        "advice",
    ),
}
_CLOCK = re.compile(r"\d{1,2}(?::\d\d)? ?[ap]\.?m|\d{1,2}[:.][0-5]\d|noon|midnight")
_DESCRIPTIVE = {"new", "old", "own", "little", "current", "beloved", "good", "nice", "lovely", "brand", "brand-new"}


def bare(phrase: Tokens) -> Tokens:
    """Without its determiner."""
    return phrase[1:] if len(phrase) > 1 and phrase[0].low in DETERMINERS else phrase


def canonical(phrase: Tokens) -> str:
    """What stays the same when a phrase is reworded: "my old road bike" and "a road bike" are both "road bike"."""
    content = [token for token in bare(phrase) if token.capital or token.low not in _DESCRIPTIVE]
    return spell(content or phrase).strip("`\"'“”‘’")


def head(phrase: Tokens) -> str:
    """The noun that the phrase is about: "cup" in "a big cup of tea"."""
    words = [token.low for token in phrase]
    return words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1] if words else ""


def is_name(phrase: Tokens) -> bool:
    phrase = phrase[1:] if len(phrase) > 1 and phrase[0].low == "the" else phrase
    joiners = ("of", "and", "de", "van", "von", "upon", "am", "la", "da", "del", "'s", ".")
    if not 0 < len(phrase) <= 6 or not phrase[0].capital:
        return False
    return all(t.capital or t.kind is Kind.NUMBER or (t.low in joiners and t is not phrase[-1]) for t in phrase)


def leading_name(phrase: Tokens) -> Tokens:
    return next((phrase[:size] for size in range(min(len(phrase), 7), 0, -1) if is_name(phrase[:size])), ())


def is_vague(phrase: Tokens) -> bool:
    """Whether it leans on its context, so that a fact made of it would not stand alone."""
    phrase = phrase[:-1] if len(phrase) > 1 and phrase[-1].low == "more" and phrase[0].plain else phrase
    return not phrase or any(token.low in _VAGUE and not token.capital and token.kind is Kind.WORD for token in phrase)


def is_vacuous(phrase: Tokens) -> bool:
    """ "A great time", "my resources": it stands alone, and says nothing."""
    return (
        bool(phrase)
        and phrase[-1].low in WORDS["vacuous"]
        and not any(t.capital or t.kind is Kind.NUMBER for t in phrase)
    )


def is_clock(token: Token) -> bool:
    return bool(_CLOCK.fullmatch(token.low))


def has_figure(phrase: Tokens) -> bool:
    return any(token.kind in (Kind.NUMBER, Kind.CODE, Kind.DATE) for token in phrase)


def conjuncts(phrase: Tokens) -> list[Tokens]:
    """The items of "kiwi, latex and nuts"."""
    items: list[list[Token]] = [[]]
    for token in phrase:
        if token.low in (",", "and", "or"):
            items.append([])
        else:
            items[-1].append(token)
    items = [item for item in items if item]
    shared = len(items) > 1 and len(items[-1]) > 1 and singular(items[-1][-1].low) in WORDS["shared heads"]
    if shared and all(
        len(item) == 1 and not item[0].capital and singular(item[0].low) == item[0].low for item in items[:-1]
    ):
        return [phrase]  # "jazz and blues music" may be two kinds of music, so it is left whole
    return [*items]


def complement(rest: Tokens) -> list[Token]:
    """What follows a verb, up to the first punctuation that is not inside a list."""
    kept: list[Token] = []
    for at, token in enumerate(rest):
        if token.kind is Kind.MARK and not (token.low == "," and _goes_on_listing(rest[at + 1 :])):
            if token.low in (".", "/", "%") and at + 1 < len(rest):
                continue
            break
        if token.capital or token.low not in ADVERBS:
            kept.append(token)
    for amount in (["a", "lot", "of"], ["lots", "of"], ["loads", "of"], ["plenty", "of"]):
        kept = kept[len(amount) :] if [token.low for token in kept[: len(amount)]] == amount else kept
    while kept and kept[-1].low in (",", "and", "but", "so", "or", "that"):
        kept.pop()
    return kept


def _goes_on_listing(tail: Tokens) -> bool:
    words = [token for token in tail if token.kind is not Kind.MARK or token.low == ","]
    listed = all(token.plain or token.low in (",", "and", "or", "a", "an") for token in words)
    if not listed or not any(token.low in ("and", "or") for token in words[1:]):
        return False
    return all(len(item) <= 3 and not (len(item) > 1 and item[0].form & Form.GERUND) for item in conjuncts(words))


def attachments(words: Tokens) -> list[tuple[str, list[Token]]]:
    """The object, under "", then each preposition with its phrase. A date after a noun is a phrase of its own."""
    groups: list[tuple[str, list[Token]]] = [("", [])]
    for token in words:
        if (token.low in PREPOSITIONS or token.low == "not") and not token.capital:
            groups.append((token.low, []))
        elif token.low in ("every", "each", "once", "twice", "most", "daily", "weekly") and groups[-1][1]:
            groups.append(("every", [token]))
        elif (token.kind is Kind.DATE and (groups[-1][1] or len(groups) == 1)) or (
            token.low in ("last", "this", "next") and groups[-1][1] and groups[-1][1][-1].plain
        ):
            groups.append(("when", [token]))
        else:
            groups[-1][1].append(token)
    return groups
