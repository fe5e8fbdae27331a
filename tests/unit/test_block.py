import json

from hypothesis import given, settings
from hypothesis import strategies as st

from remnant_core.retrieval.block import CLOSE, OPEN, as_line, strip_blocks, wrap

BLOCK = wrap(["## Facts", "- The user plays the oboe."])


def test_blocks_go_and_the_text_around_them_stays():
    assert strip_blocks(f"{BLOCK}\nHello. {BLOCK}Goodbye.") == "Hello. Goodbye."
    assert "oboe" not in strip_blocks(json.dumps({"memory": BLOCK}))


def test_a_block_that_was_cut_short_goes_too():
    assert strip_blocks(BLOCK[: BLOCK.index("oboe") + 2] + "\n\nHello.") == "Hello."


def test_a_mark_that_is_only_mentioned_is_kept():
    for text in (f" What is {OPEN} for? ", f"It ends with {CLOSE}.", f"{CLOSE} then {OPEN}", f"{OPEN} or {CLOSE}?"):
        assert strip_blocks(text) == text
    assert strip_blocks(f"What is {OPEN}? {BLOCK}") == f"What is {OPEN}?"


@settings(derandomize=True)
@given(st.lists(st.sampled_from([OPEN, CLOSE, "<", "/", "remnant-memory>", "\n", "\u2028", "a"])).map("".join))
def test_whatever_is_stored_the_whole_block_is_stripped(stored):
    block = wrap([f"- {as_line(stored)}"])
    assert len(block.splitlines()) == 4
    assert strip_blocks(f"before {block} after") == "before  after"
