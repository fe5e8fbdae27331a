"""The part of an episode that goes in the prompt. Pure."""

from collections.abc import Sequence, Set

from remnant_core.episodes.model import Episode, Part
from remnant_core.text.chunks import Span, chunks, count_tokens, is_question, sentences
from remnant_core.text.dates import find_dates_by_tense
from remnant_core.text.terms import term_counts

WHOLE_TOKENS = 200
_QUESTION_TOKENS = 50
_DATES = 4
CUT = "…"


def excerpt(episode: Episode, span: Span, wanted: Set[int], limit: int) -> str:
    """The episode with its speakers, if it is short; else the part of `span` that best matches the wanted terms."""
    content, parts = episode.raw_content, episode.parts
    if _fits(content, min(limit, WHOLE_TOKENS)):
        return _whole(episode)
    index = _part_at(parts, span)
    said = [_quote(content, parts[index], _narrow(content, span, wanted, limit))]
    if limit >= WHOLE_TOKENS:
        if index > 0 and (question := last_question(content[parts[index - 1].start : parts[index - 1].end])):
            said.insert(0, f"{_name(parts[index - 1])}: {question}")
        if index + 1 < len(parts) and is_question(content[slice(*span)]):
            reply = parts[index + 1]
            opening = chunks(content, reply.start, min(reply.end, reply.start + 4 * limit), limit // 2)
            said += [_quote(content, reply, piece) for piece in opening[:1]]
    return " ".join(said)


def wider_excerpt(episode: Episode, span: Span, others: Sequence[Span], wanted: Set[int]) -> str:
    """All of an episode of middling length. Of a longer one, also the places that hold terms which the best lacks."""
    content, parts = episode.raw_content, episode.parts
    if _fits(content, 2 * WHOLE_TOKENS):
        return _whole(episode)
    said = {span: excerpt(episode, span, wanted, WHOLE_TOKENS)}
    for other in others:
        lacking = wanted - term_counts(" ".join(said.values())).keys()
        if not lacking.isdisjoint(term_counts(content[slice(*other)])):
            piece = _narrow(content, other, lacking, _QUESTION_TOKENS)
            said[other] = _quote(content, parts[_part_at(parts, other)], piece)
    return " ".join(said[place] for place in sorted(said))


def last_question(text: str) -> str | None:
    tail = text[-40 * _QUESTION_TOKENS :]
    asked = [tail[start:end].strip() for start, end in sentences(tail) if is_question(tail[start:end])]
    return asked[-1] if asked and count_tokens(asked[-1]) <= _QUESTION_TOKENS else None


def resolved_dates(episode: Episode, text: str) -> str:
    """What "yesterday" or "next week" meant when it was said. It follows the text, which stays as written."""
    found = find_dates_by_tense(text, episode.occurred_at)
    notes = list(dict.fromkeys(f"{text[date.start : date.end]} = {date.label}" for date in found if date.relative))
    return f" ({'; '.join(notes[:_DATES])})" if notes else ""


def _fits(content: str, tokens: int) -> bool:
    return len(content) <= tokens or (len(content) <= 4 * tokens and count_tokens(content) <= tokens)


def _whole(episode: Episode) -> str:
    return " ".join(f"{_name(part)}: {text}" for part, text in episode.passages())


def _part_at(parts: Sequence[Part], span: Span) -> int:
    return next((index for index, part in enumerate(parts) if span[0] < part.end), 0)


def _name(part: Part) -> str:
    return part.speaker or part.role


def _quote(content: str, part: Part, span: Span) -> str:
    start, end = span
    opening, closing = (CUT if cut.strip() else "" for cut in (content[part.start : start], content[end : part.end]))
    return f"{_name(part)}: {opening}{content[start:end].strip()}{closing}"


def _narrow(content: str, span: Span, wanted: Set[int], limit: int) -> Span:
    """The sentence with the most wanted terms, and as many of those around it as fit."""
    if count_tokens(content[slice(*span)]) <= limit:
        return span
    pieces = [piece for sentence in sentences(content, *span) for piece in chunks(content, *sentence, limit)]
    held = [len(wanted & term_counts(content[slice(*piece)]).keys()) for piece in pieces]
    centre = held.index(max(held))
    start, end = pieces[centre]
    for index in sorted(range(len(pieces)), key=lambda index: abs(index - centre - 0.1)):
        wider = min(start, pieces[index][0]), max(end, pieces[index][1])
        if count_tokens(content[slice(*wider)]) <= limit:
            start, end = wider
    return start, end
