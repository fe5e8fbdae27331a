"""Turns a question and its short answer into the statement that they make together."""

from remnant_core.derive.rules.grammar.lexicon import ADVERBS, PREPOSITIONS, WORDS
from remnant_core.derive.rules.grammar.segments import find_core, skip_openers
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, lows, word

_TURNED = {"you": "I", "your": "my"}
_YES = frozenset({"yes", "yeah", "yep", "yup", "correct"})
_NO = frozenset({"no", "nope", "nah", "not"})
_EVASIONS = (
    _YES
    | _NO
    | WORDS["wh"]
    | WORDS["hedges"]
    | {
        *(
            "idk",
            "dunno",
            "nowhere",
            "somewhere",
            "nothing",
            "none",
            "nobody",
            "guess",
            "secret",
            "private",
            "skip",
            "pass",
        ),
        *("depends", "whatever", "anything", "anywhere", "rather", "later", "hmm", "thanks", "?", "unsure", "question"),
    }
)
_LONGEST = 6


def completed(question: Tokens, answer: list[Token]) -> list[Token] | None:
    """ "Where do you live?" and "Ghent." give "I live in Ghent"."""
    asked = [t for t in question[skip_openers(question, 0) :] if t.kind is not Kind.MARK and t.low not in ADVERBS]
    words, first = lows(asked), answer[0]
    if not {"you", "your"} & set(words) or "or" in words:
        return None

    def said(*texts: str) -> list[Token]:
        return [word(text, first) for text in texts]

    def turned(tokens: Tokens) -> list[Token]:
        moved = [Token(t.text, t.low, first.start, first.start, t.kind, t.capital, t.lemma, t.form) for t in tokens]
        return [said(_TURNED[token.low])[0] if token.low in _TURNED else token for token in moved]

    if words[0] in ("do", "are") and words[1:2] == ["you"] and first.low in _YES | _NO:
        if len(answer) > 1 and answer[1].kind is not Kind.MARK and answer[1].low not in ("anymore", "any more"):
            return None
        if first.low in _YES and ("but" in lows(answer) or len(answer) > 4):
            return None
        denial = ("not",) if first.low in _NO else ()
        opening = ("I", "am", *denial) if words[0] == "are" else ("I", "do", *denial) if denial else ("I",)
        ending = said("anymore") if denial and "still" in lows(question) else []
        return [*said(*opening), *turned(asked[2:]), *ending, Token(".", ".", first.start, first.end, Kind.MARK)]

    if answer[0].low in ("thanks", "thank you", "hey", "hi", "hello", "wow", "sorry"):
        return None
    start = skip_openers(answer, 0)
    start += 2 * (lows(answer[start : start + 2]) == ["it", "is"])
    value = answer[start:]
    if not 0 < len(value) <= _LONGEST + 1 or _EVASIONS & set(lows(value)) or find_core(answer, start) or value[0].form:
        return None
    placed = value[0].low in PREPOSITIONS
    match words:
        case ["where", "do" | "are" as auxiliary, "you", *verb] if verb:
            preposition = () if placed or verb[-1] in PREPOSITIONS else ("at",) if "work" in verb[0] else ("in",)
            return [*said("I", *["am"] * (auxiliary == "are")), *turned(asked[3:]), *said(*preposition), *value]
        case ["what", "do", "you", "do"] | ["what", "do", "you", "do", "for", *_]:
            return [*said("I", "work", "as"), *value]
        case ["what", "should" | "shall" | "can", "i", "call", "you"]:
            return [*said("call", "me"), *value]
        case ["what" | "which", "city" | "town" | "country", "are", "you", "in"]:
            return [*said("I", "live", *["in"] * (not placed)), *value]
        case ["how", "old", "are", "you"]:
            return [*said("I", "am"), *value]
        case ["what" | "who" | "when", "is" | "are", "your", *_]:
            return [*turned(asked[2:]), *said(words[1]), *value]
        case ["what" | "which" | "who", *_] if "you" in words[2:5] and words[words.index("you") - 1] in ("do", "are"):
            at = words.index("you")
            if words[at + 1 : at + 2] != ["think"]:
                return [*said("I", *["am"] * (words[at - 1] == "are")), *turned(asked[at + 1 :]), *value]
    return None
