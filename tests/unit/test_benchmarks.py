import json

import numpy as np
import pytest

from benchmarks.corpus import Question, read_set
from benchmarks.fit import Example, cross_validate, fit
from benchmarks.metrics import grade


def test_a_ranked_list_is_graded_by_where_its_evidence_stands():
    figures = grade(Question("?", "1", ["b", "z"], outdated=["a"]), ["a", "b", *"cdefghijk", "z"])
    assert figures == pytest.approx(
        {"recall@5": 0.5, "recall@10": 0.5, "recall@20": 1, "MRR": 0.5, "nDCG@10": 0.3869, "stale": 0}, abs=1e-4
    )
    assert grade(Question("?", "1", ["z"], outdated=["a"]), ["a"])["stale"] == 1


def test_locomos_own_file_is_read_in_session_order_without_its_unanswerable_questions(tmp_path):
    dialogue = {
        "speaker_a": "Ida",
        "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Look.", "blip_caption": "a heron"}],
        "session_10_date_time": "12:05 am on 2 June, 2023",
        "session_2": [{"speaker": "Ida", "dia_id": "D2:1", "text": "Hello."}],
        "session_2_date_time": "1:56 pm on 8 May, 2023",
    }
    asked = [(["D2:1; D10:1"], 1), (["D2:1"], 5), (["D9:9"], 2)]
    questions = [{"question": "?", "evidence": evidence, "category": category} for evidence, category in asked]
    (path := tmp_path / "locomo10.json").write_text(
        json.dumps([{"sample_id": "c", "conversation": dialogue, "qa": questions}])
    )
    (conversation,) = read_set(path)
    assert [(turn.at.hour, turn.text) for turn in conversation.turns] == [(13, "Hello."), (0, "Look. [image: a heron]")]
    assert [question.evidence for question in conversation.questions] == [["D10:1", "D2:1"]]


def test_fitting_finds_the_feature_that_tells_evidence_apart():
    chance, turns = np.random.default_rng(0), [str(n) for n in range(40)]
    examples = [
        Example(
            "set",
            f"conversation {n % 4}",
            Question("?", "1", [turns[n]]),
            turns,
            {
                "telling": chance.normal(size=40) + 4 * np.eye(40)[n],
                "noise": chance.normal(size=40),
                "literal": np.zeros(40),
            },
        )
        for n in range(40)
    ]
    weights = fit(examples, ["telling", "noise"])
    assert weights["telling"] > 4 * abs(weights["noise"])
    assert cross_validate(examples, ["telling", "noise"])["set"]["recall@5"] > 0.9
    assert cross_validate(examples, ["noise"])["set"]["recall@5"] < 0.5
