"""Made-up episodes and queries, the same on every run. Episode 0 is a memory unlike the rest."""

import random
from datetime import UTC, datetime, timedelta

PLANTED, ASKED = "My grandmother's boat is named Pilchard.", "What is my grandmother's boat called?"

_PEOPLE = ("Ana", "Bo", "Chidi", "Dara", "Emil", "Fay", "Goran", "Hana", "Ivo", "Jun", "Kofi", "Lena")
_DEEDS = ("repaired", "painted", "sold", "lost", "borrowed", "cleaned", "ordered", "moved", "measured", "returned")
_KINDS = ("old", "green", "heavy", "broken", "tiny", "wooden", "spare", "striped", "noisy", "costly", "rusty")
_THINGS = (
    "ladder",
    "kettle",
    "boat",
    "piano",
    "tent",
    "printer",
    "bicycle",
    "lamp",
    "carpet",
    "camera",
    "drum",
    "sofa",
)
_PLACES = ("harbour", "market", "school", "garage", "library", "station", "clinic", "orchard", "museum", "bakery")


def _words(seed: str) -> list[str]:
    chance = random.Random(seed)
    return [chance.choice(words) for words in (_PEOPLE, _DEEDS, _KINDS, _THINGS, _PLACES)]


def episode(agent_id: str, number: int) -> dict[str, object]:
    text = "{} {} the {} {} at the {}.".format(*_words(f"episode {number}")) if number else PLANTED
    return {
        "agent_id": agent_id,
        "session_id": f"s{number // 20}",
        "content": text,
        "occurred_at": datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=20 * number),
    }


def query(number: int) -> str:
    return "Why had {0} {1} the {3} near the {4}?".format(*_words(f"query {number}"))
