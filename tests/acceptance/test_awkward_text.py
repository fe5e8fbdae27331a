"""Text that breaks databases, tokenizers and query languages is stored, indexed and found."""

import base64
import random

import pytest

from remnant_core import limits
from tests.support.calls import (
    AGENT,
    answer,
    hits,
    listing,
    post,
    read,
    refusal,
    retrieve,
    settle,
    state,
    try_write,
    write,
    write_all,
)

ENGLISH = [
    "The ferry timetable changes in October.",
    "We repainted the kitchen a pale green.",
    "Invoices are sent on the first of the month.",
    "The choir rehearses in the old library.",
    "Rain is forecast for most of the weekend.",
]
CHINESE = [
    "今天下午开会讨论了预算。",
    "周末我们去公园散步。",
    "这本书的结局很意外。",
    "冬天的火车票很难买。",
    "他每天早上喝一杯咖啡。",
]


def test_nul_and_half_an_emoji_are_cleaned_and_whole_emoji_survive(api):
    metadata = {"no\x00te": {"deep": ["a\x00b", "c\ud83e", "🦔"]}}
    episode_id = write(api, "My hedge\x00hog 🦔 👩‍👩‍👧 sleeps all day \ud83e", metadata=metadata, speaker="A\x00na")
    fact = state(api, "The hedge\x00hog 🦔 is nocturnal \ud83e")
    api.consolidate(AGENT)
    settle(api)
    episode = read(api, episode_id)
    assert episode["raw_content"] == "My hedgehog 🦔 👩‍👩‍👧 sleeps all day \ufffd"
    assert episode["metadata"] == {"note": {"deep": ["ab", "c\ufffd", "🦔"]}}
    assert fact["fact"] == "The hedgehog 🦔 is nocturnal \ufffd"
    assert {stage["state"] for stage in episode["processing"].values()} == {"done"}
    assert "🦔" in retrieve(api, "hedge\x00hog \udd94")["injection_prompt"]


def test_a_tokenizers_special_words_are_plain_text(api):
    text = "The log ended with <|endoftext|> and [SEP] after the word marmalade."
    episode_id = write(api, messages=[{"role": "user", "content": text}])
    api.consolidate(AGENT)
    settle(api)
    assert read(api, episode_id)["raw_content"] == text
    assert hits(retrieve(api, "<|endoftext|> marmalade")) == [episode_id]


@pytest.mark.parametrize("flaw", ["\x00", "\ud83e"], ids=["nul", "half an emoji"])
def test_an_id_that_would_need_cleaning_is_refused_and_never_altered(api, flaw):
    write(api, "Mine.", user_id="ana")
    for field in ("agent_id", "user_id", "session_id", "project_id", "task_id", "document_id", "idempotency_key"):
        assert field in refusal(try_write(api, "Hello.", **{field: f"ana{flaw}"}))
    refusal(try_write(api, messages=[{"role": "user", "content": "Hello.", "id": f"m{flaw}"}]))
    refusal(post(api, "/retrieve", agent_id=AGENT, user_id=f"ana{flaw}", query="mine"))
    refusal(post(api, "/erase", user_id=f"ana{flaw}"))
    refusal(api.get("/episodes?user_id=ana" + "".join(f"%{byte:02X}" for byte in flaw.encode(errors="surrogatepass"))))
    assert listing(api)["total"] == 1


def test_chat_messages_give_their_text_and_keep_pictures_and_tools_apart(api):
    picture = base64.b64encode(random.Random(0).randbytes(30_000)).decode()
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{picture}"}}
    call = {"id": "c1", "type": "function", "function": {"name": "read_page", "arguments": '{"topic": "care"}'}}
    episode_id = write(
        api,
        messages=[
            {"role": "user", "content": [{"type": "text", "text": "my tortoise is Biscotti"}, image]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": "I live in Tromsø. I work at Reptile World."},
        ],
    )
    api.consolidate(AGENT)
    found = retrieve(api, "What is my tortoise called?")
    assert hits(found) == [episode_id]
    assert "Biscotti" in found["injection_prompt"]
    episode = read(api, episode_id)
    assert [part["role"] for part in episode["parts"]] == ["user", "assistant", "tool"]
    assert "read_page" in episode["raw_content"]
    assert episode["consolidated"]
    assert not api.service.sql("SELECT FROM payloads WHERE strpos(body::text, $1) > 0", picture[:40])
    facts = " ".join(fact["fact"] for fact in listing(api, "/semantic")["memories"])
    assert "Tromsø" not in facts
    assert "Reptile" not in facts


@pytest.mark.parametrize(
    ("filler", "space", "needle", "queries"),
    [
        (ENGLISH, " ", "my boat is named Pilchard.", ["What is my boat named?", "Pilchard"]),
        (CHINESE, "", "我的船叫沙丁鱼号。", ["我的船叫什么", "沙丁鱼号"]),
    ],
    ids=["english", "unspaced chinese"],
)
def test_one_sentence_is_found_in_200_kilobytes_and_the_prompt_shows_it(api, filler, space, needle, queries):
    paragraph = space.join(filler) + space
    half = paragraph * (100_000 // len(paragraph.encode()) + 1)
    episode_id = write(api, half + needle + space + half)
    write_all(api, filler)
    assert api.settle(timeout=240)["failed"] == 0
    for query in queries:
        found = retrieve(api, query)
        assert needle in found["injection_prompt"], query
        assert hits(found)[0] == episode_id, query
        assert found["tokens"] <= 1500


def test_content_past_the_size_limit_is_refused_by_its_bytes(api):
    for content in ("a" * (limits.CONTENT_BYTES + 1), "船" * (limits.CONTENT_BYTES // 3 + 1)):
        assert str(limits.CONTENT_BYTES) in refusal(try_write(api, content), 413)
    assert listing(api)["total"] == 0


def test_queries_are_plain_text_whatever_syntax_they_resemble(api):
    photos, compiler, *_ = write_all(api, [r"The scans are in D:\photos\2021.", "The engine is in C++.", *ENGLISH])
    settle(api)
    assert hits(retrieve(api, r"D:\photos\2021"))[0] == photos
    assert hits(retrieve(api, "C++ AND ("))[0] == compiler
    for query in ("*", "'", '"', "%", "\\", "'; --", "{x} $1", " ".join(f"word{n}" for n in range(3000))):
        assert answer(post(api, "/retrieve", agent_id=AGENT, query=query))["degraded"] == []


def test_keywords_are_found_in_unspaced_script_and_in_codes(api):
    near_misses = ["bike tag ZX-4417", "bike tag ZY-4471", "bike tag ZX-9920", "我哥哥在北京开了一家书店"]
    bakery, tag, *_ = write_all(
        api, ["我妹妹在青岛开了一家面包店", "bike tag ZX-4471", *near_misses, *CHINESE, *ENGLISH]
    )
    settle(api)
    assert hits(retrieve(api, "青岛"))[0] == bakery
    assert hits(retrieve(api, "ZX-4471"))[0] == tag
