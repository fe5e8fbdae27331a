"""Finds the names in a text by their form: capitals, numbers that label something, and code identifiers."""

import re

from remnant_core.text.wordlists import load_words

_WORDS = load_words(__file__)
_NEVER = _WORDS["calendar"] | _WORDS["function"] | _WORDS["chat"]
_JOINERS = _WORDS["joiners"]
_TITLES = _WORDS["titles"]
_LONGEST = 6
_LONGEST_CHARS = 80

_TOKEN = re.compile(r"[^\W_]+(?:[-._'’&@][^\W_]+)*(?:\+\+|#)?|[^\w \t]")
_CLITIC = re.compile(r"['’](?:s|m|ll|ve|d|re)$|n['’]t$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[a-z][A-Z]|^[A-Z]{2,}|^[A-Za-z]+-?\d|@.+\.|[a-z]{2}\.(?:py|js|ts|com|org|io)$|[+#]$")
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_NOT_A_NAME_ENDING = ("ing", "ed", "tion", "ment", "ness", "ously", "ally", "fully", "tly", "ely")
_OPENERS = frozenset('.!?\n:*#-•>"“([|')


def find_names(text: str) -> list[str]:
    """Each name once, as first written. "Locker 41" and "Locker 42" are two names."""
    tokens = _TOKEN.findall(_FENCE.sub("\n", text))
    names: dict[str, str] = {}
    at = 0
    while at < len(tokens):
        if not _may_be_name(tokens[at]):
            at += 1
            continue
        end = _run_end(tokens, at)
        if (at == 0 or tokens[at - 1] in _OPENERS) and not _opens_with_name(tokens, at, end):
            at += 1
            continue
        name = _CLITIC.sub("", " ".join(tokens[at:end]).replace(" .", ""))
        if end - at <= _LONGEST and 1 < len(name) <= _LONGEST_CHARS and name.lower() not in _TITLES:
            names.setdefault(name.casefold(), name)
        at = end
    return list(names.values())


def _may_be_name(token: str) -> bool:
    if token.islower() and token.isalpha():
        return False
    if token[0].isupper():
        return _CLITIC.sub("", token).lower() not in _NEVER or token in ("US", "IT")
    return bool(_IDENTIFIER.search(token))


def _run_end(tokens: list[str], start: int) -> int:
    end = start + 1
    while end < len(tokens) and end - start <= _LONGEST and not _CLITIC.search(tokens[end - 1]):
        token, following = tokens[end], tokens[end + 1] if end + 1 < len(tokens) else "."
        if token[0].isupper() and _may_be_name(token):
            end += 1
        elif token[0].isdigit() and tokens[end - 1][0].isupper() and following not in _WORDS["measures"]:
            return end + (not re.fullmatch(r"(?:19|20)\d\d|\d+(?:st|nd|rd|th|am|pm)", token))
        elif (token in _JOINERS or (token == "." and tokens[end - 1].lower() in _TITLES)) and following[0].isupper():
            if not _may_be_name(following):
                break
            end += 2
        else:
            break
    return end


def _opens_with_name(tokens: list[str], start: int, end: int) -> bool:
    """Any word has a capital at the start of a sentence, so a name there needs another sign."""
    word = _CLITIC.sub("", tokens[start])
    if _IDENTIFIER.search(word) or (end - start > 1 and tokens[start + 1][0].isdigit()):
        return word.lower() not in _WORDS["numbering"]
    if word.lower() in _WORDS["common"] or word.lower().removesuffix("s") in _WORDS["common"]:
        return False
    if len(word) > 5 and word.endswith(_NOT_A_NAME_ENDING):
        return False
    if end - start > 1 or word != tokens[start]:
        return True
    following = tokens[end] if end < len(tokens) else "."
    return following in _WORDS["after_names"] or following.endswith("ed")
