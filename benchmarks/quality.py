"""Score retrieval over HTTP: recall, MRR, nDCG, the stale rate, and how much of the evidence reaches the prompt."""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.corpus import Conversation, read_set
from benchmarks.metrics import grade, means, table
from benchmarks.service import Service, running

Samples = list[tuple[str, dict[str, float]]]


def ask(service: Service, conversation: Conversation, **options: object) -> Samples:
    """Each question's category and figures. `in prompt` is at the default `top_k` and `token_budget`."""
    turn_of, samples = service.load(conversation), []
    agent_id, options = conversation.agent_id, {"now": conversation.now, **options}
    for question in conversation.questions:
        found = service.retrieve(agent_id, question.question, top_k=20, **options)
        figures = grade(question, [turn_of[hit["episode"]["episode_id"]] for hit in found["episodes"]])
        usual = service.retrieve(agent_id, question.question, **options)
        shown = {turn_of[hit["episode"]["episode_id"]] for hit in usual["episodes"] if hit["in_prompt"]}
        figures["in prompt"] = len(shown & {*question.evidence}) / len({*question.evidence})
        samples.append((question.category, figures | {"tokens": usual["tokens"]}))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of conversations, or locomo10.json")
    parser.add_argument("--data-dir", type=Path, help="keeps the loaded conversations between runs")
    parser.add_argument("--strategy", default="linear", choices=["linear", "rrf", "cross_encoder"])
    parser.add_argument("--half-life-days", type=float, help="score under a decay policy")
    parser.add_argument("--by-category", action="store_true")
    parser.add_argument("--ablations", action="store_true", help="also refit without each group of features")
    given = parser.parse_args()
    options = {"strategy": given.strategy, "decay": {"half_life_days": given.half_life_days}}
    if given.half_life_days is None:
        del options["decay"]
    with running(given.data_dir) as service:
        sets = {path.stem: read_set(path) for path in given.sets}
        groups = defaultdict(list)
        for name, conversations in sets.items():
            samples = [sample for conversation in conversations for sample in ask(service, conversation, **options)]
            groups[name] = [figures for _, figures in samples]
            for category, figures in sorted(samples, key=lambda sample: sample[0]) if given.by_category else ():
                groups[f"{name}: {category}"].append(figures)
        print(table("set", {name: {"questions": len(own), **means(own)} for name, own in groups.items()}))
        if given.ablations:
            from benchmarks import fit

            print(table("recall@10, cross-validated", fit.ablate(fit.collect(service, sets))))


if __name__ == "__main__":
    main()
