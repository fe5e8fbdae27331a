"""Fit the ranking's weights on labelled conversations, and cross-validate them by conversation.

The candidates and their features come from the service's own code, run against a loaded `remnant up`.
"""

import argparse
import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from benchmarks.corpus import Conversation, Question, read_set
from benchmarks.messages import as_messages
from benchmarks.metrics import grade, means, table
from benchmarks.service import Service, running
from remnant_cli.locate import local_service, settings_for
from remnant_core.auth.keys import Keys
from remnant_core.models.embedder import open_embedder
from remnant_core.postgres.database import Database
from remnant_core.retrieval.features import Features, describe
from remnant_core.retrieval.gathering import Progress, Stores, gather
from remnant_core.retrieval.ranking import Weights, load_ranking
from remnant_core.retrieval.requests import RetrieveRequest
from remnant_core.settings import Settings
from remnant_core.stores.graph_drivers import open_graph
from remnant_core.stores.vectors import open_vectors

FOLDS = 5
PENALTY = 0.02
MESSAGES = " as messages"
GROUPS = {
    "late interaction": ("late",),
    "keywords": ("keyword",),
    "dense vectors": ("dense",),
    "neighbouring turns": ("_before", "_around", "_session", "answers"),
    "shared entities": ("shares_entity",),
    "speaker and role": ("speaker_named", "from_user"),
    "dates": ("near_date", "tells_when"),
}


class Example(Struct, frozen=True):
    group: str  # the set
    conversation: str
    question: Question
    turns: list[str]
    features: Features

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        return np.stack([self.features[name] for name in names], axis=1)


def collect(service: Service, sets: dict[str, list[Conversation]], messages: Sequence[str] = ()) -> list[Example]:
    with settings_for(service.data_dir) as settings:
        return asyncio.run(_collect(service, settings, sets, messages))


async def _collect(
    service: Service, settings: Settings, sets: dict[str, list[Conversation]], messages: Sequence[str]
) -> list[Example]:
    database = await Database.from_settings(settings)
    embedder = open_embedder(settings, for_queries=True)
    stores = Stores(database, embedder, open_vectors(settings), open_graph(settings, database))
    breadth, examples = load_ranking(settings.ranking_file).breadth.for_top(20), []
    async with AsyncExitStack() as stack:
        for store in msgspec.structs.astuple(stores):
            stack.push_async_callback(store.close)
        caller = await Keys(database).authenticate(local_service(service.data_dir).api_key)
        sets = sets | {
            name + MESSAGES: [await as_messages(each, stores.embedder) for each in sets[name]] for name in messages
        }
        for name, conversations in sets.items():
            for conversation in conversations:
                turn_of, agent_id, now = service.load(conversation), conversation.agent_id, conversation.now
                for question in conversation.questions:
                    request = RetrieveRequest(
                        agent_id=agent_id, query=question.question, now=now, include_semantic=False
                    )
                    found = await gather(
                        stores, caller, request, breadth, settings.embedding_baseline, progress := Progress()
                    )
                    if progress.degraded:
                        raise SystemExit(f"The service is degraded: {progress.degraded}")
                    turns = [turn_of[str(candidate.episode_id)] for candidate in found.candidates]
                    features = describe(found.query, found.candidates, found.neighbourhood).features
                    examples.append(Example(name, conversation.name, question, turns, features))
    return examples


def fit(examples: Sequence[Example], names: Sequence[str]) -> Weights:
    """Each evidence turn should outscore all of its question's other candidates: a softmax loss, by Newton's method.

    A set weighs as the square root of its number of questions, so that the largest does not drown the rest.
    """
    sizes, blocks, shares = Counter(example.group for example in examples), [], []
    for example in examples:
        matrix, cited = example.matrix(names), np.isin(example.turns, example.question.evidence)
        for row in matrix[cited]:
            blocks.append(np.vstack([row, matrix[~cited]]) - row)
            shares.append(sizes[example.group] ** -0.5 / len(example.question.evidence))
    if not blocks:
        raise SystemExit("No question has its evidence among the candidates, so there is nothing to fit.")
    lengths = [len(block) for block in blocks]
    rows, starts, share = np.vstack(blocks), np.cumsum([0, *lengths[:-1]]), np.array(shares) / sum(shares)
    # The penalty is on weights in units of each feature's own spread.
    penalty = PENALTY * np.diag(np.maximum(rows.var(axis=0), 1e-3))
    weights = np.zeros(len(names))
    for _ in range(50):
        scores = rows @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), lengths))
        weighted = rows * (odds / np.repeat(np.add.reduceat(odds, starts), lengths))[:, None]
        expected = np.add.reduceat(weighted, starts)
        curvature = (weighted * np.repeat(share, lengths)[:, None]).T @ rows - (expected * share[:, None]).T @ expected
        gradient = share @ expected + penalty @ weights
        step = np.linalg.solve(curvature + penalty, gradient)
        decrement = float(gradient @ step) ** 0.5
        weights -= step / (1 + decrement)
        if decrement < 1e-3:
            break
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def cross_validate(examples: Sequence[Example], names: Sequence[str]) -> dict[str, dict[str, float]]:
    """Each conversation is scored by weights fitted without it, and without its copy as messages."""
    conversations = list(dict.fromkeys(example.conversation for example in examples))
    if len(conversations) < 2:
        raise SystemExit("Cross-validation needs at least two conversations.")
    samples, unfitted = defaultdict(list), load_ranking().unfitted
    for fold in range(min(FOLDS, len(conversations))):
        held_out = set(conversations[fold::FOLDS])
        weights = fit([each for each in examples if each.conversation not in held_out], names)
        for example in (each for each in examples if each.conversation in held_out):
            scores = example.matrix([*names, *unfitted]) @ np.array([*weights.values(), *unfitted.values()])
            order = np.argsort(-scores, kind="stable")
            samples[example.group].append(grade(example.question, [example.turns[row] for row in order]))
    return {group: means(samples[group]) for group in dict.fromkeys(example.group for example in examples)}


def ablate(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """The candidates stay the same: only their ranking changes."""
    ranking = load_ranking()
    names = list(ranking.episodes)
    variants = {"all features": names, "the weights for an endpoint": list(ranking.episodes_without_tokens)}
    for label, marks in GROUPS.items():
        variants[f"without {label}"] = [name for name in names if not any(mark in name for mark in marks)]
    variants |= {f"{name} alone": [name] for name in ("dense", "keyword", "late")}
    return {
        label: {group: figures["recall@10"] for group, figures in cross_validate(examples, own).items()}
        for label, own in variants.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of conversations, or locomo10.json")
    parser.add_argument("--messages", action="append", default=[], help="a set to add again, cut into short messages")
    parser.add_argument("--data-dir", type=Path, help="keeps the loaded conversations between runs")
    parser.add_argument("--ablations", action="store_true")
    parser.add_argument("--output", type=Path, help="the ranking file to write")
    given, ranking = parser.parse_args(), load_ranking()
    sets = {path.stem: read_set(path) for path in given.sets}
    if not sets.keys() >= {*given.messages}:
        parser.error(f"--messages takes the name of a set: {', '.join(sets)}")
    with running(given.data_dir) as service:
        examples = collect(service, sets, given.messages)
    print(table("cross-validated", cross_validate(examples, list(ranking.episodes))))
    if given.ablations:
        print(table("recall@10, cross-validated", ablate(examples)))
    fitted = {name: fit(examples, list(getattr(ranking, name))) for name in ("episodes", "episodes_without_tokens")}
    print(json.dumps(fitted))
    if given.output:
        given.output.write_text(json.dumps(msgspec.to_builtins(ranking) | fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
