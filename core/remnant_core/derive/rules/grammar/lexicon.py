"""Closed word classes, and every form of the verbs that the grammar knows."""

import re
from enum import Flag, auto

from remnant_core.text.wordlists import load_words

WORDS = load_words(__file__)
ADVERBS = WORDS["adverbs"] | WORDS["hedges"] | WORDS["now"] | WORDS["also"]
NEGATIONS = WORDS["negations"]
PREPOSITIONS = WORDS["prepositions"]
DETERMINERS = WORDS["determiners"]
MODALS = WORDS["modals"]
LINKS = WORDS["links"]
RELATIONS = WORDS["women"] | WORDS["men"] | WORDS["sole relations"] | WORDS["relations"]
FUNCTION_WORDS = ADVERBS | NEGATIONS | PREPOSITIONS | DETERMINERS | MODALS | LINKS | WORDS["pronouns"] | WORDS["wh"]


class Form(Flag):
    BASE = auto()
    THIRD = auto()
    PAST = auto()
    PARTICIPLE = auto()
    GERUND = auto()


FINITE = Form.BASE | Form.THIRD | Form.PAST
NO_FORM = Form(0)
_ODD_PLURALS = {
    "children": "child",
    "grandchildren": "grandchild",
    "people": "person",
    "movies": "movie",
    "cookies": "cookie",
    "skis": "ski",
}
_SHORT_SYLLABLE = re.compile(r"(?:qu|[^aeiou])+[aeiou][^aeiouwxy]")


def third_person(lemma: str) -> str:
    if lemma in ("be", "have"):
        return "is" if lemma == "be" else "has"
    if re.search(r"[^aeiou]y$", lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if lemma.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def singular(noun: str) -> str:
    if noun in _ODD_PLURALS or not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return _ODD_PLURALS.get(noun, noun)
    if noun.endswith("ies"):
        return f"{noun[:-3]}y"
    return noun[:-2] if noun.endswith(("shes", "ches", "sses", "xes")) else noun[:-1] or noun


def _conjugate() -> dict[str, tuple[str, Form]]:
    forms: dict[str, tuple[str, Form]] = {
        "am": ("be", Form.THIRD),
        "are": ("be", Form.THIRD),
        "were": ("be", Form.PAST),
        "upped": ("raise", Form.PAST | Form.PARTICIPLE),
        "upping": ("raise", Form.GERUND),
        "cc": ("cc", Form.BASE),
    }

    def add(word: str, lemma: str, form: Form) -> None:
        known, so_far = forms.get(word, (lemma, NO_FORM))
        if known == lemma:
            forms[word] = lemma, so_far | form

    for entry in (*sorted(WORDS["irregular verbs"]), *sorted(WORDS["verbs"])):
        lemma, *past = entry.split("/")
        stem = lemma + lemma[-1] if _SHORT_SYLLABLE.fullmatch(lemma) or lemma in WORDS["doubling"] else lemma
        add(lemma, lemma, Form.BASE)
        add(third_person(lemma), lemma, Form.THIRD)
        for spelling in {stem, lemma} if lemma.endswith(("el", "al")) else {stem}:
            add(re.sub(r"(?<=\w[^e])e$", "", re.sub(r"ie$", "y", spelling)) + "ing", lemma, Form.GERUND)
            if not past:
                add(
                    re.sub(r"(?<=[^aeiou])y$", "i", spelling).removesuffix("e") + "ed",
                    lemma,
                    Form.PAST | Form.PARTICIPLE,
                )
        if past:
            add(past[0], lemma, Form.PAST)
            for participle in past[1:] or past:
                add(participle, lemma, Form.PARTICIPLE)
    return forms


_VERBS = _conjugate()


def verb_of(word: str) -> tuple[str, Form]:
    """The lemma, and the forms that `word` can be. An unlisted word in -ed is taken for a past form."""
    if known := _VERBS.get(word):
        return known
    if word.startswith(("co-", "re-")) and (known := _VERBS.get(word[3:])):
        return word[:3] + known[0], known[1]
    if (
        len(word) > 5
        and word.endswith("ed")
        and not word.endswith("eed")
        and not word.startswith("unem")
        and word.isalpha()
    ):
        return word, Form.PAST | Form.PARTICIPLE
    return word, NO_FORM
