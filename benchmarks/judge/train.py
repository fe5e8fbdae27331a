"""Tune the judge on its lessons, and write the tuning that ships. It needs torch: see docs/judge.md."""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from benchmarks.judge.examples import Example, examples
from benchmarks.judge.lessons import Lessons, read_lessons
from benchmarks.judge.network import Network
from benchmarks.judge.scout import Scout, train_scout
from remnant_core.judge.files import MODEL, TUNING, WEIGHTS, judge_folder
from remnant_core.judge.network import frame
from remnant_core.judge.pieces import Vocabulary
from remnant_core.judge.pretrained import Pretrained
from remnant_core.models.files import TOKENIZER

_BATCH_PIECES = 640
_GLANCE_WEIGHT = 0.2
_SMOOTHING = 0.02  # some labels are wrong

Batch = list[tuple[list[int], Example]]


def batches(shown: list[Example], vocabulary: Vocabulary, chance: random.Random) -> list[Batch]:
    """Of like lengths, to pad little."""
    framed = [(frame(vocabulary, example.fact, example.message), example) for example in shown]
    framed.sort(key=lambda each: len(each[0]) + 2 * chance.random())
    cut: list[Batch] = [[]]
    for each in framed:
        if len(cut[-1]) * len(each[0]) >= _BATCH_PIECES:
            cut.append([])
        cut[-1].append(each)
    return chance.sample(cut, len(cut))


def loss_of(network: Network, batch: Batch) -> torch.Tensor:
    heads = torch.tensor([[int(example.fact is None)] for _, example in batch])
    answers = torch.tensor([[abs(example.answer - _SMOOTHING)] for _, example in batch])
    glance, verdict = (
        functional.binary_cross_entropy_with_logits(logits.gather(1, heads), answers)
        for logits in network([ids for ids, _ in batch])
    )
    return verdict + _GLANCE_WEIGHT * glance


def train(network: Network, steps: list[Batch], rate: float) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, fused=True)
    warm = len(steps) // 20
    pace = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / warm, 1 - step / len(steps)))
    recent = 0.0
    for number, batch in enumerate(steps, 1):
        loss = loss_of(network, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        pace.step()
        recent += loss.item() / 100
        if number % 100 == 0:
            print(f"step {number} of {len(steps)}: loss {recent:.3f}", flush=True)
            recent = 0


def tune(lessons: Lessons, passes: float, rate: float, seed: int, output: Path, start_from: Path | None) -> None:
    chance, folder = random.Random(seed), judge_folder(MODEL, None)
    torch.manual_seed(seed)
    pretrained, vocabulary = Pretrained(folder / WEIGHTS), Vocabulary(folder / TOKENIZER)
    scout, network = Scout(pretrained, vocabulary), Network(pretrained)
    if start_from:
        with np.load(start_from) as stored:
            network.load_state_dict({name: torch.from_numpy(stored[name]) for name in stored.files}, strict=False)
    train_scout(scout, lessons, chance)
    steps: list[Batch] = []
    for done in range(int(np.ceil(passes))):
        own = batches(examples(lessons, scout, chance), vocabulary, chance)
        steps += own[: round(len(own) * min(passes - done, 1))]
    train(network, steps, rate)
    learned = (*network.named_parameters(), *scout.named_parameters("scout"))
    np.savez(output, **{name: weights.detach().half().numpy() for name, weights in learned if weights.requires_grad})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=float, default=1)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=TUNING)
    parser.add_argument("--start-from", type=Path, help="a tuning to go on from")
    given = parser.parse_args()
    tune(read_lessons(), given.passes, given.rate, given.seed, given.output, given.start_from)


if __name__ == "__main__":
    main()
