"""The judge's own tokenizer and sums, on the real model's files."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from benchmarks.facts.cases import SETS, load
from remnant_core.errors import Misconfigured
from remnant_core.judge.eight_bit import Product
from remnant_core.judge.files import MODEL, WEIGHTS, judge_folder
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


def test_a_folder_with_another_model_is_refused_by_name(tmp_path):
    header = b'{"deberta.embeddings.word_embeddings.weight": {"dtype": "F32", "shape": [128100, 384]}}'
    (tmp_path / WEIGHTS).write_bytes(len(header).to_bytes(8, "little") + header)

    with pytest.raises(Misconfigured, match=MODEL):
        Judge(tmp_path)


def test_a_product_in_eight_bits_is_close_to_the_exact_one_even_where_every_number_is_largest():
    chance = np.random.default_rng(1)
    weight, rows = (np.vstack([chance.normal(size=(20, 768)), np.ones(768)]).astype(np.float32) for _ in range(2))

    assert Product(weight)(rows) == pytest.approx(rows @ weight.T, abs=2)


def test_an_answer_moves_only_by_rounding_with_what_else_is_asked(judge):
    pairs = [(case.first, case.later) for case in load(SETS["validation"])[::160]]

    assert judge.ends(pairs) == pytest.approx([judge.ends([pair])[0] for pair in pairs], abs=0.03)


@pytest.mark.parametrize("text", ["", "word " * 5000, "x" * 5000, "我住在北京 🏠", "\u200b"], ids=len)
def test_any_text_gets_a_chance(judge, text):
    [hunch] = judge.scout([text])

    assert all(0 <= chance <= 1 for chance in (*judge.ends([(text, text)]), *judge.lasts([text]), hunch.news))
