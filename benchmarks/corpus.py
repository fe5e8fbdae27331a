"""Conversations with labelled evidence: a folder of files of turns and questions, or LoCoMo's own file."""

import hashlib
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct


class Turn(Struct, frozen=True):
    id: str
    session: str
    role: str
    at: datetime
    text: str
    speaker: str | None = None


class Question(Struct, frozen=True):
    question: str
    category: str
    evidence: list[str]
    outdated: list[str] = []


class Conversation(Struct, frozen=True):
    turns: list[Turn]
    questions: list[Question]
    name: str = ""

    @property
    def agent_id(self) -> str:
        """The same for the same turns, so that a data folder that holds them need not be loaded again."""
        return "bench-" + hashlib.sha256(msgspec.json.encode(self.turns)).hexdigest()[:16]

    @property
    def now(self) -> datetime:
        return max(turn.at for turn in self.turns)


def read_set(path: Path) -> list[Conversation]:
    if path.is_file():
        return [_from_locomo(sample) for sample in msgspec.json.decode(path.read_bytes())]
    if not (files := sorted(path.glob("*.json"))):
        raise SystemExit(f"{path} is neither LoCoMo's file nor a folder with .json files.")
    read = (msgspec.json.decode(file.read_bytes(), type=Conversation) for file in files)
    return [Conversation(each.turns, each.questions, str(file)) for each, file in zip(read, files, strict=True)]


def _from_locomo(sample: dict[str, Any]) -> Conversation:
    """Questions of categories 1 to 4 that cite a real turn. Category 5 has no answer to find."""
    dialogue, turns = sample["conversation"], []
    for session in sorted((key for key in dialogue if re.fullmatch(r"session_\d+", key)), key=lambda key: int(key[8:])):
        start = datetime.strptime(dialogue[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for second, turn in enumerate(dialogue[session]):
            text = turn["text"] + (f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else "")
            turns.append(
                Turn(turn["dia_id"], session, "user", start + timedelta(seconds=second), text, turn["speaker"])
            )
    known = {turn.id for turn in turns}
    questions = [
        Question(item["question"], str(item["category"]), evidence)
        for item in sample["qa"]
        if item["category"] != 5
        and (evidence := sorted(known & {*re.findall(r"D\d+:\d+", " ".join(item["evidence"]))}))
    ]
    return Conversation(turns, questions, sample["sample_id"])
