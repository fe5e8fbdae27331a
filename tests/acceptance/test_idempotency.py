"""A write that is sent again is stored once."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.calls import AGENT, answer, contents, listing, post, read, refusal, settle, try_write, write


def test_a_repeat_gets_the_first_answer_by_field_or_by_header(api):
    first = answer(try_write(api, "Hello.", idempotency_key="k", metadata={"a": 1, "b": 2}), 201)
    assert answer(try_write(api, "Hello.", metadata={"b": 2, "a": 1}, idempotency_key="k")) == first
    body = {"agent_id": AGENT, "content": "Hello.", "metadata": {"a": 1, "b": 2}}
    assert answer(api.post("/episodes", json=body, headers={"Idempotency-Key": "k"})) == first
    refusal(api.post("/episodes", json={**body, "idempotency_key": "other"}, headers={"Idempotency-Key": "k"}))
    assert listing(api)["total"] == 1


def test_the_same_key_with_another_body_is_a_conflict(api):
    write(api, "Hello.", idempotency_key="k")
    assert "idempotency_key" in refusal(try_write(api, "Goodbye.", idempotency_key="k"), 409)
    refusal(try_write(api, "Hello.", idempotency_key="k", outcome="failure"), 409)
    assert contents(api) == ["Hello."]


def test_a_repeat_does_not_undo_an_erasure(api):
    answer(api.delete(f"/episodes/{write(api, 'Hello.', idempotency_key='k')}"))
    write(api, "Hello.", idempotency_key="k", user_id="ana")
    answer(post(api, "/erase", user_id="ana"), 202)
    refusal(try_write(api, "Hello.", idempotency_key="k"), 410)
    refusal(try_write(api, "Hello.", idempotency_key="k", user_id="ana"), 410)
    assert contents(api) == []


def test_a_key_belongs_to_its_stream(api, service):
    written = {
        write(api, "Hello.", idempotency_key="k"),
        write(api, "Hello.", idempotency_key="k", user_id="bo"),
        write(api, "Hello.", idempotency_key="k", agent_id="other"),
        write(service.client(), "Hello.", idempotency_key="k"),
    }
    assert len(written) == 4


def test_without_a_key_the_same_words_are_a_new_episode(api):
    assert write(api, "Yes.") != write(api, "Yes.")


def test_a_batch_answers_repeats_item_by_item(api):
    old = write(api, "a", idempotency_key="a")
    items = [{"agent_id": AGENT, "content": name, "idempotency_key": name} for name in "bab"]
    new, repeat, twin = answer(post(api, "/episodes/batch", episodes=items), 201)["episodes"]
    assert (repeat["episode_id"], twin) == (old, new)
    clash = [{"agent_id": AGENT, "content": "c"}, {**items[0], "content": "changed"}]
    assert [item["index"] for item in answer(post(api, "/episodes/batch", episodes=clash), 409)["errors"]] == [1]
    assert contents(api) == ["a", "b"]


def test_ten_parallel_writes_with_one_key_make_one_episode(api):
    with ThreadPoolExecutor(10) as pool:
        responses = list(pool.map(lambda _: try_write(api, "Hello.", idempotency_key="k"), range(10)))
    assert sorted(response.status_code for response in responses) == [200] * 9 + [201]
    assert len({response.text for response in responses}) == 1
    assert listing(api, "/events", type="episode_written")["total"] == 1


def test_a_client_that_resends_its_whole_history_has_each_message_processed_once(api):
    history = [{"id": f"m{n}", "role": ("user", "assistant")[n % 2], "content": f"Turn {n:02}."} for n in range(30)]
    written = [write(api, messages=history[:length]) for length in range(1, 31)]
    assert answer(try_write(api, messages=history))["episode_id"] == written[-1]
    settle(api)
    assert contents(api) == [message["content"] for message in history]
    assert [read(api, episode_id)["role"] for episode_id in written[:2]] == ["user", "assistant"]
    assert listing(api, "/events", type="episode_parsed")["total"] == 30
