"""Score a running service on labelled changes and non-changes, with whatever rules or LLM it is set to use.

python -m benchmarks.facts.changes --url http://127.0.0.1:8080 --key-file DATA_DIR/api-key held_out
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx

from benchmarks.facts.cases import SETS, Case, load, turns, verdict

FIRST_AT, LATER_AT = "2024-01-10T10:00:00Z", "2024-07-10T10:00:00Z"

# What a user may have said besides, so that a case's fact is one of many.
CROWD = [
    f"The user {said}."
    for said in (
        "was born in Aberdeen", "is left-handed", "collects fountain pens", "enjoys jigsaw puzzles",
        "has a godson called Anselm", "is afraid of moths", "grows tomatoes on the balcony", "can read Latin",
        "sings in a barbershop quartet", "wants to see the northern lights", "dislikes liquorice",
        "keeps a paper diary", "gives blood twice a year", "owns a telescope", "holds a first-aid certificate",
        "draws diagrams in Excalidraw", "sits on the social committee at work", "wants links to be spelt out in full",
        "has a locker on the second floor", "saves receipts in a shoebox",
    )
]  # fmt: skip


def call(client: httpx.Client, method: str, route: str, **options: Any) -> Any:
    return client.request(method, route, **options).raise_for_status().json()


def tell(client: httpx.Client, agent: str, messages: Sequence[str], at: str) -> list[list[str]]:
    """Each message is another user's, in a session of its own. Gives each user's current facts once they are in."""
    users = [{"agent_id": agent, "user_id": str(number)} for number in range(len(messages))]
    for user, message in zip(users, messages, strict=True):
        chat = [{"role": role, "content": text} for role, text in turns(message)]
        call(client, "POST", "/episodes", json={**user, "session_id": at, "occurred_at": at, "messages": chat})
    for user in users:
        call(client, "POST", "/consolidate", json=user)
    while (status := call(client, "GET", "/status", params={"agent_id": agent}))["pending"]:
        time.sleep(0.2)
    if status["failed"]:
        raise SystemExit(f"Some work failed, so there is no score: {status}")
    listings = (call(client, "GET", "/semantic", params={**user, "limit": 100})["memories"] for user in users)
    return [[fact["fact"] for fact in facts if fact["fact"] not in CROWD] for facts in listings]


def crowd(client: httpx.Client, agent: str, users: int) -> None:
    slot = {"agent_id": agent, "subject": "user", "predicate": "trait", "valid_from": "2023-01-01"}
    for number in range(users):
        facts = [{**slot, "user_id": str(number), "fact": fact, "object": fact} for fact in CROWD]
        call(client, "POST", "/semantic/batch", json={"memories": facts})


def judge(client: httpx.Client, cases: Sequence[Case], crowded: bool = False) -> list[str]:
    agent = f"facts-{uuid4().hex}"
    crowd(client, agent, len(cases) * crowded)
    before = tell(client, agent, [case.first for case in cases], FIRST_AT)
    after = tell(client, agent, [case.later for case in cases], LATER_AT)
    return [verdict(*states) for states in zip(cases, before, after, strict=True)]


def report(cases: Sequence[Case], verdicts: Sequence[str]) -> str:
    changes = Counter(said for case, said in zip(cases, verdicts, strict=True) if case.changes)
    others = Counter(said for case, said in zip(cases, verdicts, strict=True) if not case.changes)
    learned = others["kept"] + others["retired"]
    misses = ", ".join(f"{changes[miss]} {miss}" for miss in ("not learned", "stale", "not replaced"))
    return (
        f"changes caught: {changes['caught']} of {changes.total()} ({changes['caught'] / max(changes.total(), 1):.0%});"
        f" {misses}\ntrue facts retired: {others['retired']} of {learned} ({others['retired'] / max(learned, 1):.1%});"
        f" {others['not learned']} more not learned"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    parser.add_argument("--key-file", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="list the cases that went wrong")
    parser.add_argument("--crowded", action="store_true", help=f"give each user {len(CROWD)} other facts first")
    parser.add_argument("--every", type=int, default=1, help="score one case in this many")
    parser.add_argument("sets", nargs="+", choices=SETS)
    args = parser.parse_args()
    headers = {"X-API-Key": args.key_file.read_text().strip()}
    with httpx.Client(base_url=f"{args.url}/api/v1", headers=headers, timeout=120, trust_env=False) as client:
        for name in args.sets:
            cases = load(SETS[name])[:: args.every]
            verdicts = judge(client, cases, args.crowded)
            for case, said in zip(cases, verdicts, strict=True):
                if args.misses and said not in ("caught", "kept"):
                    print(f"{said}: {case.first} | {case.later}")
            print(f"{name}\n{report(cases, verdicts)}")


if __name__ == "__main__":
    main()
