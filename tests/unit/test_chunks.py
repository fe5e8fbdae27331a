from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from remnant_core.text.chunks import _TOKEN, CHUNK_TOKENS, chunks, count_tokens

TEXTS = st.lists(st.sampled_from(["word", " ", ". ", "\n", "青岛", "。", "x" * 90, "?!", "🐢", ","]), max_size=150).map(
    "".join
)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.integers(8, 40))
def test_chunks_are_bounded_in_order_and_lose_only_white_space(text, limit):
    spans = chunks(text, limit=limit)
    pieces = [text[start:end] for start, end in spans]
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert all(0 < count_tokens(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_cuts_fall_at_sentence_ends_in_spaced_and_unspaced_text():
    for sentence in ("The tide came in over the flats. ", "潮水漫过了滩涂。"):
        text = sentence * CHUNK_TOKENS
        pieces = [text[start:end] for start, end in chunks(text)]
        assert len(pieces) > 1
        assert all(piece.startswith(sentence[:3]) and piece.endswith(sentence.strip()) for piece in pieces)


def test_a_range_is_cut_with_offsets_into_the_whole_text():
    assert chunks("user: hello \nassistant: hi", 6, 13) == [(6, 11)]


@settings(derandomize=True, deadline=None)
@given(st.text("aZ09 \n\t\x1c.,_éя青\xa0’", max_size=40), st.integers(0, 20))
def test_the_quick_count_is_that_of_the_pattern(text, letters):
    dense = "." * 200 + text + "a" * letters  # so that the floor of a quarter of the length does not decide
    assert count_tokens(dense) == len(_TOKEN.findall(dense))
