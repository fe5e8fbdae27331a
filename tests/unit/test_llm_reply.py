"""Finding the answer in what a model wrote."""

import json

import pytest

from remnant_core.models.llm_reply import Unreadable, find_answer

ANSWER = {"facts": [{"fact": 'Run ```make``` first; </think> and {"facts": []} are text.'}]}
FINAL = json.dumps(ANSWER)
DRAFT = '{"facts": [{"fact": "draft"}]}'


@pytest.mark.parametrize(
    "reply",
    [
        FINAL,
        f"```json\n{FINAL}\n```",
        f"Here is {{what}} I found: {FINAL} Hope that helps!",
        f"<think>Perhaps {DRAFT}? No.</think>{FINAL}",
        f'<think>Perhaps {{"facts": ["unfinished</think>\n```\n{FINAL}\n```',
        f"Perhaps\n{DRAFT}\n</think>\nSo: {FINAL}",
        f"[THINK]\n{DRAFT}\n[/THINK]{FINAL}",
        f"First try:\n{DRAFT}\nBetter:\n{FINAL}",
        f'{FINAL}\nWith none, I would have sent {{"facts": []}}.',
    ],
)
def test_the_answer_is_found_and_never_a_draft(reply):
    assert find_answer(reply, "facts") == ANSWER


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "There are no facts.",
        "{}",
        '{"memories": []}',
        FINAL[:-3],
        f"<think>{DRAFT}",
        f"<think>{DRAFT}</think>",
        f"{DRAFT}\nBetter:\n{FINAL[:20]}",
        '{"facts": ' + "[" * 5000,
    ],
    ids=lambda reply: reply[:30],
)
def test_a_reply_with_no_whole_answer_is_a_failure(reply):
    with pytest.raises(Unreadable):
        find_answer(reply, "facts")


def test_text_that_cannot_be_stored_is_cleaned_and_whole_emoji_survive():
    reply = r'{"facts": [{"fact": "a\u0000b \ud83e \ud83e\udd94"}]}'
    assert find_answer(reply, "facts") == {"facts": [{"fact": "ab \ufffd 🦔"}]}
