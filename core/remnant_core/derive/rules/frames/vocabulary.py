"""What the frames know of the world: kinds of product, countries, occupations."""

import re
from pathlib import Path

from remnant_core.derive.rules.grammar.lexicon import singular
from remnant_core.derive.rules.grammar.phrases import bare, head
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows
from remnant_core.text.wordlists import load_words

KNOWN = load_words(__file__) | load_words(str(Path(__file__).with_name("products.words")))
_KINDS = {
    word: name.removeprefix("kind ") for name, words in KNOWN.items() if name.startswith("kind ") for word in words
}
# A kind's heading lists the nouns that name it: "[kind editor, ide]".
KIND_NOUNS = {noun: names.split(", ")[0] for names in _KINDS.values() for noun in names.split(", ")}
COUNTRIES = KNOWN["countries"]
CONTRASTS = {word: choice.split("/") for choice in KNOWN["contrasts"] for word in choice.split("/")}
_MEDICINES = tuple(KNOWN["medicine endings"])
DEVICES = frozenset({"car", "phone", "laptop"})


def kind_of(phrase: Tokens) -> str:
    """The kind of product that a phrase names, if it is a well-known one: "Postgres 16" is a database."""
    words = [token.low.strip("`") for token in bare(phrase)]
    for size in (3, 2, 1):
        for at in range(len(words) - size + 1):
            name = " ".join(words[at : at + size])
            if name not in _KINDS or (name in KNOWN["ordinary words"] and not bare(phrase)[at].capital):
                continue
            kind = _KINDS[name].split(", ")[0]
            # "A Kindle case" and "the Python course" are not the product.
            if all(
                t.capital
                or t.kind is not Kind.WORD
                or t.low in KIND_NOUNS
                or (kind in DEVICES and t.low in KNOWN["models"])
                for t in bare(phrase)[at + size :]
            ):
                return kind
    return ""


def is_occupation(phrase: Tokens) -> bool:
    noun, words = singular(head(bare(phrase))), lows(phrase)
    if KNOWN["pastimes"].intersection(words):
        return False
    return noun in KNOWN["occupations"] or bool(re.search(r"(?:ologist|therapist|ician|iatrist|smith)$", noun))


def is_organisation(phrase: Tokens) -> bool:
    return bool(KNOWN["organisations"].intersection(lows(phrase)))


def is_place(phrase: Tokens) -> bool:
    name = " ".join(lows(bare(phrase)))
    return name in KNOWN["cities"] or name in COUNTRIES


def is_medicine(phrase: Tokens) -> bool:
    return any(len(token.low) > 6 and token.low.endswith(_MEDICINES) for token in phrase)
