"""Cuts what users say in an episode into passages that are short enough for the judge."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from remnant_core.derive.rules.derivation import writer_of
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.grammar.sentences import own_words, sentence_spans
from remnant_core.derive.rules.reading import in_earnest
from remnant_core.episodes.model import Episode, Part, Role
from remnant_core.facts.model import Quote

PASSAGE_CHARS = 300
_REMARK_CHARS = 100
_SHORT_ANSWER_CHARS = 80
_QUESTION_CHARS = 120
_POINTS_BACK = re.compile(
    r"(?:\w+, |and |but )?(?:s?he|it|they|his|her|its|their|that|th[eo]se|this is)\b", re.IGNORECASE
)
_LETTER = re.compile(r"[A-Za-z0-9]")


class Sentence(Struct, frozen=True):
    text: str
    quote: Quote

    @property
    def asks(self) -> bool:
        return self.text.endswith("?")


class Passage(Struct, frozen=True):
    writer: Referent
    sentences: tuple[Sentence, ...]
    question: Sentence | None = None  # the assistant's, if this is a short answer to it

    @property
    def words(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def text(self) -> str:
        return f"{self.question.text} >> {self.words}" if self.question else self.words

    @property
    def stands_alone(self) -> bool:
        """It is no question, leads in to nothing pasted, and does not open by pointing back."""
        return not self.text.endswith(("?", ":")) and not _POINTS_BACK.match(self.text)

    def apart(self) -> "list[Passage]":
        return [self.only([sentence]) for sentence in self.sentences]

    def remarks(self) -> "list[Passage]":
        """Its sentences. Very short ones go together, since they lean on each other."""
        return [self.only(group) for group in _grouped(self.sentences, _REMARK_CHARS)]

    def only(self, sentences: Sequence[Sentence]) -> "Passage":
        """Those of its sentences; with none, all."""
        kept = tuple(sentences) or self.sentences
        return Passage(self.writer, kept, self.question if self.sentences[0] in kept else None)

    def holds(self, quotes: Iterable[Quote]) -> bool:
        """Whether any of them overlaps it."""
        first, last = self.sentences[0].quote, self.sentences[-1].quote
        return any(q.episode_id == first.episode_id and q.start < last.end and first.start < q.end for q in quotes)


def passages(episode: Episode, earlier: Sequence[Episode] = ()) -> Iterator[Passage]:
    question = None
    for source in (*earlier[-1:], episode):
        for part, text in source.passages():
            if source is episode and part.role is Role.USER and in_earnest(text, episode.occurred_at):
                answered = question if len(text) <= _SHORT_ANSWER_CHARS else None
                for group in _grouped(_sentences(source, part, text), PASSAGE_CHARS):
                    yield Passage(writer_of(episode, part), group, answered)
            question = _question(source, part, text) if part.role is Role.ASSISTANT else None


def _sentences(episode: Episode, part: Part, text: str) -> Iterator[Sentence]:
    own = own_words(text)
    for start, end in sentence_spans(own):
        said = own[start:end].rstrip()
        if len(said) <= PASSAGE_CHARS and _LETTER.search(said):
            yield Sentence(said, Quote(episode.episode_id, part.start + start, part.start + start + len(said)))


def _question(episode: Episode, part: Part, text: str) -> Sentence | None:
    if not text.rstrip().endswith("?"):
        return None
    *_, last = None, *_sentences(episode, part, text)
    return last if last and last.asks and len(last.text) <= _QUESTION_CHARS else None


def _grouped(sentences: Iterable[Sentence], chars: int) -> Iterator[tuple[Sentence, ...]]:
    group: list[Sentence] = []
    for sentence in sentences:
        if group and sentence.quote.end - group[0].quote.start > chars:
            yield tuple(group)
            group = []
        group.append(sentence)
    if group:
        yield tuple(group)
