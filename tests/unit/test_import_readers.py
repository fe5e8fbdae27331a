"""The readers of `remnant import`, on files as people and programs really save them."""

import json
import os
import tracemalloc
from datetime import UTC, datetime
from unicodedata import normalize

import pytest

from remnant_cli.transfer.dates import DateOrder
from remnant_cli.transfer.importing import Plan, survey
from remnant_cli.transfer.text import TextFile
from remnant_core.errors import Invalid
from tests.support.transfer import END, HEADER, SAMPLES

FILES = [*sorted(path.name for path in SAMPLES.glob("*.*")), "notes/deploy.md"]
TABLE = "timestamp,role,content\n2024-03-15 09:30,user,Hello\n2024-04-02 18:05,assistant,Goodbye\n"


def items(path, *, order=None, encoding=None, user_id=None):
    plan = Plan(TextFile(path, path.name, encoding), None, user_id, order)
    return [found.item for found in survey(plan, skip_bad=False).plan.found()]


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return items(tmp_path / name, **options)

    return save_and_read


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def json_lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values)


def chat(*contents, **fields):
    roles = ("user", "assistant")
    return {**fields, "messages": [{"role": roles[n % 2], "content": text} for n, text in enumerate(contents)]}


def keys(found):
    return [item.idempotency_key for item in found]


SAVINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines around": lambda text: f"\n{text}\n \n",
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_reads_the_same_however_it_was_saved(read, name, saving):
    assert read(name.removeprefix("notes/"), SAVINGS[saving](sample(name))) == items(SAMPLES / name) != []


@pytest.mark.parametrize("name", FILES)
def test_decomposed_accents_make_no_new_memories(read, name):
    assert keys(read(name.removeprefix("notes/"), normalize("NFD", sample(name)))) == keys(items(SAMPLES / name))


def test_keys_never_change_or_a_later_release_would_import_everything_again():
    assert {name: keys(items(SAMPLES / name))[0][7:19] for name in FILES} == {
        "conversations.json": "325dd1025ad5",
        "mem0.json": "4533e75e31f5",
        "memory.jsonl": "5a6d89076ce4",
        "messages.jsonl": "374352f75e79",
        "requests.json": "bf13aeae8946",
        "transcript.csv": "861667d4dcbb",
        "notes/deploy.md": "f178d359cbf2",
    }


def test_another_encoding_is_refused_by_its_line_until_it_is_named(read):
    saved = sample("transcript.csv").encode("cp1252")
    with pytest.raises(Invalid, match=r"line 2: .* --encoding cp1252"):
        read("t.csv", saved)
    assert read("t.csv", saved, encoding="cp1252") == items(SAMPLES / "transcript.csv")


@pytest.mark.parametrize(
    "table",
    [
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ", "),
        TABLE.replace("\n", ",\n"),
        TABLE.replace("\n", "\n,,\n\n"),
        "sep=;\n" + TABLE.replace(",", ";"),
        "Support chat,,\nMessage\n\n" + TABLE,
        TABLE.replace("timestamp,role,content", "Timestamp (UTC), ROLE ,Message Text").replace("user", "User"),
        TABLE.replace("role", "sender").replace("user", "Human").replace("assistant", "AI"),
        TABLE.replace("timestamp", "Date,Time").replace(" ", ","),
        TABLE.replace("Hello\n", "Hello\ntimestamp,role,content\n"),
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "T.TXT"])
def test_a_table_reads_the_same_however_it_was_laid_out(read, name, table):
    assert read(name, table) == read("clean.csv", TABLE) != []


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-15T09:30:00Z", "2024-03-15t10:30+0100", "2024/03/15 09:30", "20240315093000"),
        *("15/03/2024 09:30", "3/15/2024 9:30 AM", "15.03.2024, 09:30", "15-Mar-24 09:30"),
        *("March 15, 2024 9:30 am", "Fri, 15 Mar 2024 09:30:00 GMT", "15th March 2024 09:30"),
        *("1710495000", "1710495000000", "45366.3958333333", "45366,3958333333"),
    ],
)
def test_a_time_is_read_in_any_spelling_that_is_sure(read, spelling):
    (episode,) = read("t.csv", f'time;text\n"{spelling}";Hello\n')
    assert episode.occurred_at == datetime(2024, 3, 15, 9, 30, tzinfo=UTC)


def test_day_and_month_are_settled_by_an_option_or_by_other_rows_and_never_guessed(read):
    table = "date,text\n01/02/2024,Hello\n"
    for unsettled in (table, table + "25/03/2024,One way\n03/25/2024,The other\n"):
        with pytest.raises(Invalid, match=r"t\.csv, line 2: The date '01/02/2024' is ambiguous\. Give --dates"):
            read("t.csv", unsettled)
    assert read("t.csv", table, order=DateOrder.DAY_FIRST)[0].occurred_at.month == 2
    assert read("t.csv", table + "03/25/2024,Later\n")[0].occurred_at.month == 1


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("t.csv", TABLE + "2024-04-03,user,Well, no\n", "line 4: This row has 4 cells"),
        ("t.csv", TABLE + '2024-04-03,user,"Open\n2024-04-04,user,Next\n', "line 4: .* not closed"),
        ("t.csv", TABLE + "soon,user,Hello\n", "line 4: The time 'soon'"),
        ("t.csv", TABLE + "2024-04-03 10:00 CST,user,Hello\n", "line 4: .* zone name CST"),
        ("t.csv", TABLE + "2024-04-03,narrator,Hello\n", "line 4: The role 'narrator'"),
        ("t.csv", "a,b\n1,2\n", "column named content"),
        ("t.csv", " \n", "is empty"),
        ("t.xlsx", b"PK\x03\x04", "ZIP archive or a workbook"),
        ("t.jsonl", json_lines(chat("Hi")) + '\n{"messages": [\n', "line 3: This is not JSON"),
        ("t.jsonl", json_lines(chat("Hi"), {"colour": "red"}), "line 2: This is none of"),
        ("t.jsonl", json_lines(chat("Hi"), [{"role": "user", "parts": ["Hi"]}]), "line 2, message 1: .* no field"),
        ("t.json", sample("requests.json")[:200], "line 9: This is not JSON"),
        ("t.json", '[\n{"mapping": {"a": {"message": 5}}}]', "line 2: .* not as ChatGPT writes"),
        ("t.json", '{"results": [\n\n{"memory": 5}]}', "line 3: The field memory"),
        ("t.jsonl", sample("memory.jsonl") + '{"type": "entity", "entityType": "x"}\n', "line 4: .*name"),
        ("t.jsonl", HEADER + '{"type":"erased_ids","ids":[]}\n', "line 2: The export is cut short"),
        ("t.jsonl", HEADER.replace("1", "2") + END, "Upgrade Remnant"),
        ("t.md", "Some text\x00", "not a text file"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_what_cannot_be_read_is_named(read, name, content, complaint):
    with pytest.raises(Invalid, match=complaint):
        read(name, content)


def test_messages_may_come_singly_in_a_list_or_in_a_wrapper(read):
    messages = [json.loads(line) for line in sample("messages.jsonl").splitlines()]
    shouted = [{name.upper(): value for name, value in message.items()} for message in messages]
    for value in (messages, shouted, {"messages": messages}, {"object": "list", "data": messages}):
        for indent in (None, 2):
            assert read("t.json", json.dumps(value, indent=indent)) == items(SAMPLES / "messages.jsonl")


def test_a_log_of_requests_gives_each_message_once(read):
    reply = {"choices": [{"message": {"role": "assistant", "content": "Bye", "refusal": None}}]}
    log = [chat("Hi"), chat("Hi", "Hello", "OK"), {"request": chat("Hi", "Hello", "OK", "OK", "OK"), "response": reply}]
    found = read("t.jsonl", json_lines(*log))
    assert [episode.content for episode in found] == ["Hi", "Hello", "OK", "OK", "OK", "Bye"]
    assert (len(set(keys(found))), len({episode.session_id for episode in found})) == (6, 1)
    assert keys(read("t.jsonl", json_lines(*log[:2]))) == keys(found)[:3]


def test_what_was_really_said_twice_is_kept_twice(read):
    turn = chat("Yes", "Done", session_id="s")
    assert len(set(keys(read("t.jsonl", json_lines(turn, turn))))) == 4
    assert len(read("t.jsonl", json_lines(chat("Hi", user_id="a"), chat("Hi", "Hello", user_id="b")))) == 3


def test_mem0_keeps_its_owners_in_camel_case_and_with_the_relations_first(read):
    saved = sample("mem0.json")
    for snake, camel in (("_id", "Id"), ("_at", "At")):
        saved = saved.replace(snake, camel)
    *memories, relation = items(SAMPLES / "mem0.json")
    assert read("t.json", json.dumps(json.loads(saved), sort_keys=True)) == [relation, *memories]

    two_owners = saved.replace('"userId": "ines"', '"userId": "bo"', 1)
    with pytest.raises(Invalid, match="names no owner"):
        read("t.json", two_owners)
    assert {fact.user_id for fact in read("t.json", two_owners, user_id="cy")} == {"cy"}


def test_a_graph_from_read_graph_is_the_same_as_the_memory_file(read):
    *entities, relation = (json.loads(line) for line in sample("memory.jsonl").splitlines())
    graph = json.dumps({"entities": entities, "relations": [relation]}, indent=2)
    assert read("t.json", graph) == items(SAMPLES / "memory.jsonl")


def test_an_unpacked_chatgpt_export_is_read_from_all_its_parts(tmp_path):
    for number in range(2):
        part = sample("conversations.json").replace('"c-1"', f'"c-{number}"')
        (tmp_path / f"conversations-00{number}.json").write_text(part, encoding="utf-8")
    (tmp_path / "user.json").write_text("{}")
    assert [episode.session_id for episode in items(tmp_path)] == ["c-0", "c-0", "c-1", "c-1"]


def test_a_folder_gives_its_own_notes_whole_and_no_hidden_or_linked_ones(tmp_path):
    (tmp_path / ".trash").mkdir()
    (tmp_path / ".trash/old.md").write_text("Hidden")
    (tmp_path / "link.md").symlink_to(tmp_path / ".trash/old.md")
    lines = [f"Line {number} of a long note." for number in range(60_000)]
    (tmp_path / "long.MD").write_text("\n".join(lines))
    os.utime(tmp_path / "long.MD", (0, 1710495000))
    parts = items(tmp_path)
    assert "\n".join(part.content for part in parts).split("\n") == lines
    assert {(part.source, part.occurred_at.timestamp()) for part in parts} == {("long.MD", 1710495000)}


@pytest.mark.parametrize("name", ["t.json", "t.jsonl", "t.csv"])
def test_a_large_file_is_never_held_whole(tmp_path, name):
    messages = [{"role": "user", "content": f"{number} {'x' * 20_000}"} for number in range(600)]
    saved = {
        "t.json": json.dumps(messages, indent=1),
        "t.jsonl": json_lines(*messages),
        "t.csv": "text\n" + "\n".join(message["content"] for message in messages),
    }[name]
    (tmp_path / name).write_text(saved)
    tracemalloc.start()
    try:
        assert survey(Plan(TextFile(tmp_path / name, name, None), None, None, None), skip_bad=False).items == 600
        assert tracemalloc.get_traced_memory()[1] < len(saved) / 5
    finally:
        tracemalloc.stop()
