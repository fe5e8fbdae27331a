"""Trains the scout, which chooses the few questions that the judge is asked."""

import random
from collections.abc import Iterator
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.judge.lessons import Lessons
from benchmarks.judge.network import tensors
from remnant_core.judge.layers import MOST_PIECES
from remnant_core.judge.pieces import Vocabulary
from remnant_core.judge.pretrained import WIDTH, Pretrained

_PASSES = 5
_BATCH = 256
_SHARPNESS = 10


class Scout(nn.Module):
    """It reads each piece by itself, so it costs next to nothing."""

    def __init__(self, pretrained: Pretrained, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.pretrained, self.vocabulary = pretrained, vocabulary
        self.plain = nn.Linear(WIDTH, WIDTH // 2, bias=False)
        self.weigh = nn.Sequential(nn.Linear(WIDTH, 64), nn.GELU(), nn.Linear(64, 1))
        self.signs = nn.Linear(WIDTH, 256, bias=False)
        self.hunch = nn.Sequential(nn.Linear(256, 64), nn.GELU(), nn.Linear(64, 2))
        nn.init.orthogonal_(self.plain.weight)

    def forward(self, texts: list[str]) -> Tensor:
        rows, places, starts = self._rows(texts)
        return functional.normalize(
            functional.embedding_bag(places, self.plain(rows) * self.weigh(rows).sigmoid(), starts)
        )

    def hunches(self, texts: list[str]) -> Tensor:
        """Two logits a text: that it brings news, and that it is worth keeping."""
        rows, places, starts = self._rows(texts)
        strongest = functional.embedding_bag(places, self.signs(rows), starts, mode="max")
        return self.hunch(functional.dropout(strongest, 0.1, self.training))

    def _rows(self, texts: list[str]) -> tuple[Tensor, Tensor, Tensor]:
        pieces = [self.vocabulary.cut(text.lower(), MOST_PIECES) for text in texts]
        distinct, places = torch.tensor([number for own in pieces for number in own]).unique(return_inverse=True)
        rows = functional.layer_norm(*tensors(self.pretrained.words(distinct.tolist())), [WIDTH])
        return functional.dropout(rows, 0.1, self.training), places, torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)


def train_scout(scout: Scout, lessons: Lessons, chance: random.Random) -> None:
    optimiser = torch.optim.AdamW(scout.parameters(), 1e-3)
    for _ in range(_PASSES):
        for loss in chain(_matching(scout, lessons, chance), _hunching(scout, lessons, chance)):
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    scout.eval()


def _matching(scout: Scout, lessons: Lessons, chance: random.Random) -> Iterator[Tensor]:
    """Each later message must find its own fact among the batch's."""
    pairs = [(each.fact.either(chance), later) for each in lessons.facts for later in each.ending + each.keeping[:1]]
    for facts, messages in _columns(pairs, chance):
        yield functional.cross_entropy(_SHARPNESS * scout(messages) @ scout(facts).T, torch.arange(len(facts)))


def _hunching(scout: Scout, lessons: Lessons, chance: random.Random) -> Iterator[Tensor]:
    news = [(text, 0, True) for each in lessons.facts for text in each.ending]
    chatter = [(text, 0, False) for text, lasts in lessons.lasting.items() if not lasts]
    lasting = [(text, 1, lasts) for text, lasts in lessons.lasting.items()]
    for texts, heads, answers in _columns(news + chatter + lasting, chance):
        logits = scout.hunches(texts)[torch.arange(len(texts)), torch.tensor(heads)]
        yield functional.binary_cross_entropy_with_logits(logits, torch.tensor(answers).float())


def _columns(rows: list[tuple], chance: random.Random) -> Iterator[list[list]]:
    chance.shuffle(rows)
    for start in range(0, len(rows), _BATCH):
        yield [list(column) for column in zip(*rows[start : start + _BATCH], strict=True)]
