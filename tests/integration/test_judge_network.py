"""The judge's own tokenizer and sums, on the real model's files."""

import pytest
from tokenizers import Tokenizer

from benchmarks.facts.cases import SETS, load
from remnant_core.judge.files import MODEL, judge_folder
from remnant_core.judge.network import Judge, frame
from remnant_core.judge.pieces import END, Vocabulary
from remnant_core.models.files import TOKENIZER
from remnant_core.settings import Settings


@pytest.fixture(scope="module")
def folder():
    return judge_folder(MODEL, Settings().model_dir)


@pytest.fixture(scope="module")
def judge(folder):
    return Judge(folder)


def test_text_is_cut_as_the_models_own_tokenizer_cuts_it(folder):
    ours, theirs = Vocabulary(folder / TOKENIZER), Tokenizer.from_file(str(folder / TOKENIZER)).compile()
    texts = [case.later for case in load(SETS["validation"])[::4]]

    assert [frame(ours, None, text) for text in texts] == [theirs.encode(text).ids for text in texts]
    assert frame(ours, None, "a [SEP] b").count(END) == 1


def test_an_answer_does_not_depend_on_what_else_is_asked(judge):
    pairs = [(case.first, case.later) for case in load(SETS["validation"])[::160]]

    assert judge.ends(pairs) == pytest.approx([judge.ends([pair])[0] for pair in pairs], abs=1e-3)


@pytest.mark.parametrize("text", ["", "word " * 5000, "x" * 5000, "我住在北京 🏠", "\u200b"], ids=len)
def test_any_text_gets_a_chance(judge, text):
    [hunch] = judge.scout([text])

    assert all(0 <= chance <= 1 for chance in (*judge.ends([(text, text)]), *judge.lasts([text]), hunch.news))
