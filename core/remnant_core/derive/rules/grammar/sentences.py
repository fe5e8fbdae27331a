"""Finds the sentences that a writer says in their own voice: not code, captions, quoted mail or pasted text."""

import re
from collections.abc import Iterator

_LONGEST = 1200  # longer runs without a full stop are data, not prose
_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|\[[^\[\]\n]{0,400}\]|^[ \t]{0,8}>[^\n]*|^(?: {4}|\t)[^\n]*"
    r"|<(?P<tag>[a-z_]{1,30})>[^<]{0,20000}</(?P=tag)>",
    re.DOTALL | re.MULTILINE,
)
_LONG_QUOTATION = re.compile(r'"[^"]{0,4000}"|“[^“”]{0,4000}”')
# "Here is the mail she sent:" hands the floor to someone else for the rest of the message.
_HANDOVER = re.compile(
    r"\b(?:wrote|writes|said|says|sent(?: me)?|reads|following|below|forwarded message|translate|proofread|rewrite"
    r"|rephrase|summari[sz]e|edit|(?:this|the|his|her|their|an?) (?:\w+ )?(?:e-?mail|message|letter|text|review|post"
    r"|note|bio|draft|essay|story|poem|sentence|paragraph|transcript|lyrics|quote|line|script|dialogue))"
    r"\b[^\n.:!?]{0,50}:(?=\s)",
    re.IGNORECASE,
)
_END = re.compile(r"[.!?…。！？]+[\"”')]*(?=\s|$)|\n|[\U0001f300-\U0001faff]")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Dr|Mr|Mrs|Messrs|Ms|Prof|St|Mt|vs|approx|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)| [A-HJ-Z])$"
)
# A long line that stops in mid-sentence was wrapped by an editor.
_WRAPPED = re.compile(
    r"(?<=[^\n]{55})(?:(?<=[\w,])\r?\n(?=[a-z])|(?:(?<= (?:in|at|to|of|my|is))|(?<= (?:the|for|and)))\r?\n(?=\w))"
)
_BULLET = re.compile(r"\s*(?:[-*•]\s+|\d{1,2}[.)]\s+)?")


def own_words(text: str) -> str:
    """`text` with the rest blanked out, so that offsets still hold."""
    text = _NOT_PROSE.sub(lambda found: "\n" * len(found.group()), text)
    text = _WRAPPED.sub(lambda found: " " * len(found.group()), text)
    text = _LONG_QUOTATION.sub(lambda found: _blank_if_sentences(found.group()), text)
    handover = _HANDOVER.search(text)
    return text[: handover.start()] if handover else text


def _blank_if_sentences(quotation: str) -> str:
    speech = len(quotation) > 300 or re.search(r"[.!?]\s|\n", quotation)
    return "\n" * len(quotation) if speech else quotation


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in (*_END.finditer(text), None):
        end = stop.end() if stop else len(text)
        if stop and stop.group() == "." and _ABBREVIATION.search(text[max(0, end - 9) : end - 1]):
            continue
        if 1 < end - start <= _LONGEST and (bullet := _BULLET.match(text, start, end)) and bullet.end() < end:
            yield bullet.end(), end
        start = end
