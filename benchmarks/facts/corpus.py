"""Run the rule form over folders of conversations: its speed, samples of facts and endings, and the changes caught.

    python -m benchmarks.facts.corpus DATA_FOLDER --sample 100 --seed 1

Each JSON file under the folder is one user's history: `{"turns": [{id, session, role, speaker?, at, text}],
"questions": [{question, evidence: [ids], outdated?: [ids]}]}`.
"""

import argparse
import json
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from remnant_core.derive import rules
from remnant_core.derive.judged.review import Review
from remnant_core.derive.proposals import Claim, Proposals, ProposedFact
from remnant_core.episodes.model import Episode, Part, Role
from remnant_core.facts.model import Cardinality
from remnant_core.judge.files import MODEL, judge_folder
from remnant_core.judge.network import Judge

EARLIER_TURNS = 4


def episode_id(turn_id: str) -> UUID:
    return uuid5(NAMESPACE_OID, turn_id)


def to_episode(turn: dict[str, Any]) -> Episode:
    at, text = datetime.fromisoformat(turn["at"]), turn["text"]
    return Episode(
        agent_id="corpus",
        session_id=turn["session"],
        episode_id=episode_id(turn["id"]),
        raw_content=text,
        parts=(Part(Role(turn["role"]), turn.get("speaker"), 0, len(text)),),
        occurred_at=at,
        created_at=at,
    )


def derive(episodes: list[Episode], judge: Judge | None, seconds: list[float]) -> dict[UUID, Proposals]:
    threads, earlier = defaultdict[str | None, list[Episode]](list), {}
    for episode in episodes:
        earlier[episode.episode_id] = threads[episode.session_id][-EARLIER_TURNS:]
        threads[episode.session_id].append(episode)
    results, derived = rules.derive_in_turn(episodes, earlier, (), judge and Review(judge).amend), {}
    for episode in episodes:
        started = time.process_time()
        derived[episode.episode_id] = next(results)
        if episode.parts[0].role is Role.USER:
            seconds.append(time.process_time() - started)
    return derived


def is_ended(fact: ProposedFact, later: Proposals) -> bool:
    claims = [r.target for r in later.retractions if isinstance(r.target, Claim)]
    claims += [claim for new in later.facts for claim in new.replaces]
    claims += [
        Claim(new.subject or "", new.predicate or "")
        for new in later.facts
        if new.cardinality is Cardinality.ONE and new.object != fact.object
    ]
    slot = fact.subject, fact.predicate
    return any((claim.subject, claim.predicate) == slot and claim.object in (None, fact.object) for claim in claims)


def ended_in_turn(episodes: list[Episode], derived: dict[UUID, Proposals]) -> Iterator[tuple[str, str]]:
    """Each fact that ended, and the text that ended it."""
    standing: dict[str, ProposedFact] = {}
    for episode in episodes:
        later = derived[episode.episode_id]
        for text in [text for text, fact in standing.items() if is_ended(fact, later)]:
            yield standing.pop(text).fact, episode.raw_content[:600]
        standing |= {fact.fact: fact for fact in later.facts}


def print_sample(title: str, items: list[tuple[str, str]], size: int, seed: int) -> None:
    print(f"{title}, of {len(items)}:")
    for number, (fact, source) in enumerate(random.Random(seed).sample(items, min(size, len(items))), 1):
        print(f"{number}. {fact}\n    {source}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-judge", action="store_true")
    args = parser.parse_args()

    judge = None if args.no_judge else Judge(judge_folder(MODEL, None))
    endings: list[tuple[str, str]] = []
    facts: list[tuple[str, str]] = []
    seconds: list[float] = []
    changes = caught = 0
    for path in sorted(args.folder.rglob("*.json")):
        corpus = json.loads(path.read_text(encoding="utf-8"))
        episodes = sorted(map(to_episode, corpus["turns"]), key=lambda episode: episode.occurred_at)
        derived = derive(episodes, judge, seconds)
        endings += ended_in_turn(episodes, derived)
        for episode in episodes:
            for fact in derived[episode.episode_id].facts:
                quoted = " ".join(
                    episode.raw_content[q.start : q.end] for q in fact.quotes if q.episode_id == episode.episode_id
                )
                facts.append((fact.fact, f"{episode.occurred_at:%a %d %b %Y}: {quoted}"))
        for question in (question for question in corpus["questions"] if question.get("outdated")):
            old = [fact for turn in question["outdated"] for fact in derived[episode_id(turn)].facts]
            ended = [f.fact for f in old if any(is_ended(f, derived[episode_id(t)]) for t in question["evidence"])]
            changes, caught = changes + 1, caught + bool(ended)
            if ended:
                print(f"caught: {question['question']} Ended: {' '.join(ended)}")

    print_sample("Facts", facts, args.sample, args.seed)
    print_sample("Endings", endings, args.sample, args.seed)
    print(f"{len(facts)} facts from {len(seconds)} user turns; {caught} of {changes} labelled changes caught")
    mean, median, most = (1000 * measure(seconds) for measure in (statistics.mean, statistics.median, max))
    print(f"CPU a user turn: mean {mean:.1f} ms, median {median:.1f} ms, most {most:.1f} ms")


if __name__ == "__main__":
    main()
