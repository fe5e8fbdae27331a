"""Retells a clause as a sentence that stands alone: third person, with its dates resolved."""

from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import ADVERBS, MODALS, PREPOSITIONS, Form, third_person
from remnant_core.derive.rules.grammar.phrases import is_vague
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, join_words, word
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.text.dates import Lean
from remnant_core.text.periods import Grain

_SHIFTED = {
    "my": "their",
    "our": "their",
    "me": "them",
    "us": "them",
    "myself": "themselves",
    "ourselves": "themselves",
}
_AGREEING = {"am": "is", "are": "is", "were": "was"}
_TELLING = frozenset(
    {"always", "usually", "often", "sometimes", "mostly", "rarely", "occasionally", "only", "severely"}
)
_PARTICLES = frozenset({"up", "out", "off", "down", "away", "back", "forward"})
_LONGEST = 24


def sentence(*pieces: str) -> str:
    text = " ".join(piece for piece in pieces if piece)
    return f"{text[0].upper() if text.startswith('the ') else text[0]}{text[1:]}."


def retell(clause: Clause, rest: Tokens | None = None) -> str:
    """The clause with its subject named. `rest` takes the place of its complement."""
    told = standalone(clause) if rest is None else rest
    date = next((token for token in clause.tokens if clause.date in token.dates.values()), None)
    if date is not None and clause.date is not None and not any(token.dates for token in clause.rest):
        told = [*told, *[word("since", date)] * ("since" in clause.words), date]
    label = clause.subject.label
    if clause.subject.sort is Sort.GROUP and clause.subject.key != "team" and len(clause.subject_words) == 2:
        label = f"{label}'s {clause.subject_words[1].low}"  # "our team", "the project"
    return sentence(label, _verb(clause), phrase(told, clause.lean))


def standalone(clause: Clause) -> list[Token]:
    """The complement, up to the first phrase that leans on its context. Dates after that are kept."""
    kept: list[Token] = []
    at, cut = 0, False
    for preposition, words in clause.groups:
        size = len(words) + (preposition not in ("", "when", "every"))
        dated = bool(words) and words[0].kind is Kind.DATE
        own = [token for token in words if token.low not in _SHIFTED or not clause.subject.speaks]
        cut = cut or (bool(own) and not dated and is_vague(own)) or at + size > _LONGEST
        if not cut or (dated and preposition in ("when", "on", "in")):
            kept += clause.rest[at : at + size]
        at += size
    while kept and kept[-1].low in PREPOSITIONS - _PARTICLES:
        kept.pop()
    while kept and kept[-1].low in ("and", "or"):
        kept.pop()
    return kept


def phrase(tokens: Tokens, lean: Lean = Lean.FUTURE, verbatim: bool = False) -> str:
    """The words with their dates resolved and, unless `verbatim`, in the third person."""
    words: list[str] = []
    for token in tokens:
        mention = token.dates.get(lean)
        if mention is None or not mention.relative:
            words.append(token.text if verbatim or token.capital else _SHIFTED.get(token.low, token.text))
        elif mention.grain is Grain.RANGE:
            words.append(f"{token.text} ({mention.label})")
        else:
            governed = bool(words) and words[-1] in (PREPOSITIONS - _PARTICLES - {"on", "in"}) | {"of"}
            governed |= bool(words) and words[-1] in ("the", "their", "a")  # "their 10 March meeting"
            if words and words[-1] in ("on", "in"):
                words.pop()
            if not governed and not mention.label.startswith("around"):
                words.append("on" if mention.grain in (Grain.DAY, Grain.WEEKEND) else "in")
            words.append(mention.label)
    return join_words(words)


def _verb(clause: Clause) -> str:
    kept = [token for token in clause.verb_words if token.low not in ADVERBS or token.low in _TELLING]
    words = [token.low for token in kept]
    first = next(at for at, token in enumerate(kept) if token.form or token.low in MODALS)
    token = kept[first]
    if token.form == Form.GERUND:
        words.insert(0, "is")
    elif token.low in ("been", "gone"):
        words.insert(0, "has")
    elif clause.subject.sort in (Sort.SELF, Sort.GROUP):
        agrees = token.form & Form.BASE and (clause.verb.tense is not Tense.PAST or token.lemma in ("have", "do"))
        agrees = agrees and not (clause.verb.shifted and token.form & Form.PAST)
        words[first] = _AGREEING.get(token.low) or (third_person(token.low) if agrees else token.low)
    return " ".join(words).replace("can not", "cannot").replace("has got", "has")
