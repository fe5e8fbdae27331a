""" "Tied the knot" is "got married": an idiom gives way to the plain words that the frames know."""

from msgspec.structs import replace

from remnant_core.derive.rules.grammar.tokens import Token, implied
from remnant_core.text.wordlists import load_words

_PLAIN = {idiom: plain for plain, idioms in load_words(__file__).items() for idiom in idioms}
_OPENINGS = frozenset(idiom.split()[0] for idiom in _PLAIN)
_LONGEST = max(len(idiom.split()) for idiom in _PLAIN)


def plainly(tokens: list[Token]) -> list[Token]:
    for at, token in enumerate(tokens):
        if token.low not in _OPENINGS or token.capital:
            continue
        for end in range(min(at + _LONGEST, len(tokens)), at, -1):
            words = " ".join("my" if t.low in ("his", "her") else t.low for t in tokens[at:end])
            if plain := _PLAIN.get(words):
                said = [replace(new, end=tokens[end - 1].end) for new in implied(plain, token)]
                return [*tokens[:at], *said, *plainly(tokens[end:])]
    return tokens
