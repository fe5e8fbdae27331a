"""`remnant import` on other tools' files. tests/unit/test_import_readers.py has their many spellings."""

import json

import pytest

from tests.support.calls import refusal
from tests.support.faulty_http import DROP, Reply, faulty_server
from tests.support.history import call
from tests.support.service import run_cli
from tests.support.transfer import SAMPLES, with_key


def run_import(api, *arguments, check=True):
    return api.service.cli("import", *arguments, env=with_key(api), check=check)


def episodes(api, *fields):
    page = call(api, "GET", "/episodes?order=oldest&limit=1000")
    return [tuple(episode[field] for field in ("raw_content", *fields)) for episode in page["episodes"]]


def test_a_transcript_is_remembered_and_a_spreadsheets_copy_of_it_adds_nothing(api, tmp_path):
    report = run_import(api, SAMPLES / "transcript.csv", "--agent", "aide", "--user", "ines")
    assert "Read as a CSV transcript." in report.stderr
    assert episodes(api, "role", "speaker", "session_id", "occurred_at", "metadata") == [
        ("I live in Málaga, near the port.", "user", "Inés", "s1", "2024-03-15T09:30:00Z", {"channel": "web"}),
        ('Noted; "Málaga" it is.', "assistant", None, "s1", "2024-03-15T09:31:00Z", {"channel": "web"}),
        ("Two things:\nI play the oboe.", "user", "Inés", "s2", "2024-04-02T18:05:00Z", {"channel": "phone"}),
    ]
    api.consolidate("aide", user_id="ines")
    found = call(api, "POST", "/retrieve", agent_id="aide", user_id="ines", query="Which instrument do I play?")
    assert "oboe" in found["injection_prompt"]

    call(api, "DELETE", f"/episodes/{episodes(api, 'episode_id')[0][1]}")
    rows = [
        "Support chats;;;;",
        "",
        "Timestamp;Session ID;ROLE;Speaker;Message",
        "15.03.2024 09:30;s1;User;Inés;I live in Málaga, near the port.",
        ";;;;",
        '15 Mar 2024 9:31 AM;s1;Assistant;;"Noted; ""Málaga"" it is."',
        '02.04.2024 18:05;s2;User;Inés;"Two things:\r\nI play the oboe."',
    ]
    (copy := tmp_path / "Chats März.CSV").write_bytes("\r\n".join(rows).encode("utf-16"))
    report = run_import(api, copy, "--agent", "aide", "--user", "ines")
    assert report.stdout == "Episodes imported: 0. Facts imported: 0. Already there: 2. Erased before: 1.\n"
    assert "'02.04.2024 18:05' are read day-first" in report.stderr


def test_a_message_log_comes_from_standard_input_with_its_tool_calls(api):
    env = {"REMNANT_API_URL": api.url, **with_key(api), "no_proxy": "127.0.0.1"}
    run_cli("import", "-", env=env, input=(SAMPLES / "requests.json").read_text(encoding="utf-8"))
    assert episodes(api, "role", "session_id") == [
        ("Be brief.", "system", "chat-1"),
        ("Is it warm in Málaga?\n[image]", "user", "chat-1"),
        ('[calls weather({"city": "Málaga"})]', "assistant", "chat-1"),
        ("24 degrees", "tool", "chat-1"),
        ("Yes, it is warm.", "assistant", "chat-1"),
    ]


def test_chatgpt_gives_the_branch_and_the_words_that_it_showed(service, api):
    service.cli("import", SAMPLES / "conversations.json", "--tenant", api.tenant)
    assert episodes(api, "role", "session_id", "occurred_at", "metadata") == [
        ("[image]\nI live in Málaga.", "user", "c-1", "2024-03-15T09:31:00Z", {"conversation": "Moving house"}),
        ("Málaga has an old port.", "assistant", "c-1", "2024-03-15T09:32:00Z", {"conversation": "Moving house"}),
    ]


def test_an_mcp_memory_file_is_the_same_graph_here(api):
    run_import(api, SAMPLES / "memory.jsonl", "--agent", "aide")
    graph = call(api, "POST", "/knowledge/read_graph", agent_id="aide")
    lines = [json.loads(line) for line in (SAMPLES / "memory.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [{"type": "entity", **entity} for entity in graph["entities"]] == lines[:2]
    assert [{"type": "relation", **relation} for relation in graph["relations"]] == lines[2:]


def test_mem0_memories_become_their_owners_facts(api):
    assert "Facts imported: 3." in run_import(api, SAMPLES / "mem0.json").stdout
    facts = {fact["fact"]: fact for fact in call(api, "GET", "/semantic?user_id=ines")["memories"]}
    assert facts.keys() == {"Lives in Málaga", "Plays the oboe", "ines plays in harbour band"}
    assert facts["Plays the oboe"]["valid_from"] in ("2024-04-02T18:05:00-07:00", "2024-04-03T01:05:00Z")
    assert facts["Lives in Málaga"]["metadata"]["topic"] == "home"


def test_a_folder_becomes_notes(api):
    run_import(api, SAMPLES / "notes")
    assert [(*note[1:4], note[4][:10]) for note in episodes(api, "title", "tags", "source", "occurred_at")] == [
        ("Deploy order", ["ops", "release"], "deploy.md", "2024-03-15"),
        ("A day in Málaga", [], "trips/2024-04-02.md", "2024-04-02"),
        ("2024-05-20 errands", [], "2024-05-20 errands.txt", "2024-05-20"),
    ]
    assert episodes(api, "kind")[0] == ("Run the migrations before the workers start.", "note")


def test_a_fault_or_an_ambiguous_date_is_named_before_anything_is_written(api, tmp_path):
    (file := tmp_path / "chat.csv").write_text("date,text\n01/02/2024,Hello\n01/02/2024,Well, no\n")
    for options, complaint in (
        ((), "chat.csv, line 3: This row has 3 cells"),
        (("--skip-bad",), "chat.csv, line 2: The date '01/02/2024' is ambiguous"),
    ):
        refused = run_import(api, file, *options, check=False)
        assert (refused.returncode, complaint in refused.stderr) == (1, True), refused.stderr
    options = ("--skip-bad", "--dates", "day-first")
    assert json.loads(run_import(api, file, *options, "--dry-run").stdout)["content"] == "Hello"
    assert episodes(api) == []
    assert "Unreadable: 1." in run_import(api, file, *options).stdout
    assert episodes(api, "occurred_at") == [("Hello", "2024-02-01T00:00:00Z")]


def test_an_import_outlasts_a_busy_service_and_resumes_after_it_was_stopped(api, tmp_path):
    # Padding fills a request with few messages, and leaves the workers little to do.
    said = [f"Message {number}." for number in range(12)]
    lines = (json.dumps({"role": "user", "content": text, "padding": "x" * 60_000}) for text in said)
    (file := tmp_path / "log.jsonl").write_text("\n".join(lines))
    script = Reply(503, {"error": "Busy."}), DROP, Reply(200, {}), Reply(403, {"error": "No more."})
    with faulty_server(*script, upstream=api.url) as front:
        env = {"REMNANT_API_URL": front.url, **with_key(api), "no_proxy": "127.0.0.1"}
        stopped = run_cli("import", file, env=env, check=False)
    assert stopped.returncode == 1
    assert "log.jsonl, line 5. Run the same command again" in stopped.stderr

    resumed = run_import(api, file)
    assert "Episodes imported: 4. Facts imported: 0. Already there: 8." in resumed.stdout
    assert "Importing: 12/12 records" in resumed.stderr
    assert episodes(api) == [(text,) for text in said]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"episodes": [{"agent_id": "a", "content": "Hi"}]}, "idempotency_key is required"),
        ({"episodes": [{"agent_id": "a", "content": "Hi"}], "memories": [{"agent_id": "a", "fact": "Hi"}]}, "not both"),
    ],
)
def test_a_batch_needs_keys_and_one_kind_of_item(api, body, complaint):
    assert complaint in refusal(api.post("/import/batch", json=body))
