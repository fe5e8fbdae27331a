"""Cut long text into pieces that an embedding model can read whole, at sentence ends where there are any."""

import re
from collections.abc import Iterator

CHUNK_TOKENS = 160

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"(?<![.!?])[.!?]++[\"'”’)\]]*\s+|[。！？؟।]+[”」』]?\s*|\n\s*")
_PAUSE = re.compile(r"[\s，、；,;]+")
_TOKEN = re.compile(r"[A-Za-z]{1,7}|[0-9]{1,3}|[\u00c0-\u052f]{1,2}|[^\sA-Za-z0-9]|\n")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
_KINDS = bytes(
    ord("a" if c.isalpha() else "0" if c.isdigit() else "." if _TOKEN.match(c) else " ") for c in map(chr, range(256))
)
# In a hurry, people leave the mark out.
_UNMARKED_QUESTION = re.compile(r"\s*(?:what|how|where|when|why|who|which|(?:do|did|have|are) (?:you|u))\b", re.I)


def is_question(text: str) -> bool:
    """Whether the text asks anything."""
    if "?" in text or "？" in text or "؟" in text:
        return True
    return _UNMARKED_QUESTION.match(text, max(map(text.rfind, ".!\n")) + 1) is not None


def count_tokens(text: str) -> int:
    """An estimate, for no one tokenizer. It errs high for English, and is never under a quarter of the length."""
    if text.isascii():
        count = _count_ascii(text)
    else:
        # No piece reaches from ASCII into what is not.
        count = _count_ascii(_BEYOND_ASCII.sub(" ", text)) + len(_TOKEN.findall(" ".join(_BEYOND_ASCII.findall(text))))
    return max(count, -(-len(text) // 4))


def _count_ascii(text: str) -> int:
    """As many as `_TOKEN` finds, but faster: whole pieces become dots, and each run that is left is one more."""
    kinds = text.encode().translate(_KINDS).replace(b"a" * 7, b".").replace(b"0" * 3, b".")
    return kinds.count(b".") + len(kinds.replace(b".", b" ").split()) + kinds.count(b"a0") + kinds.count(b"0a")


def sentences(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Spans that cover `text[start:end]`, each with the white space that follows it."""
    return list(_split(_SENTENCE_END, text, start, len(text) if end is None else end))


def chunks(text: str, start: int = 0, end: int | None = None, limit: int = CHUNK_TOKENS) -> list[Span]:
    """Spans of `text[start:end]` of at most about `limit` tokens, in order. Blank text gives none."""
    spans: list[Span] = []
    used = 0
    for (first, last), size in _pieces(text, sentences(text, start, end), limit):
        if spans and used + size <= limit:
            spans[-1], used = (spans[-1][0], last), used + size
        else:
            spans.append((first, last))
            used = size
    trimmed = (_trim(text, *span) for span in spans)
    return [(first, last) for first, last in trimmed if first < last]


def _pieces(text: str, spans: list[Span], limit: int) -> Iterator[tuple[Span, int]]:
    """Whole sentences; of one that is too long, its words; of a word that is too long, runs of characters."""
    for start, end in spans:
        if (size := count_tokens(text[start:end])) <= limit:
            yield (start, end), size
            continue
        for first, last in _split(_PAUSE, text, start, end):
            step = last - first if count_tokens(text[first:last]) <= limit else max(limit // 2, 1)
            for cut in range(first, last, step):
                stop = min(cut + step, last)
                yield (cut, stop), count_tokens(text[cut:stop])


def _split(boundary: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    for match in boundary.finditer(text, start, end):
        yield start, match.end()
        start = match.end()
    if start < end:
        yield start, end


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
