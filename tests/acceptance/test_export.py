"""Export, and import of an export: into an empty service, another tenant, and streams that have other events."""

import json
import stat
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.support.calls import refusal
from tests.support.history import answers, call, say
from tests.support.transfer import (
    END,
    HEADER,
    UUID,
    exported,
    imported,
    parsed,
    renumbered,
    state,
    with_key,
    write_eventful_history,
)


@pytest.fixture(scope="module")
def source(service):
    api = service.client()
    write_eventful_history(api)
    return SimpleNamespace(api=api, export=exported(api))


@pytest.fixture(scope="module")
def other_service(start_module_service):
    return start_module_service()


def unseen(export):
    """As another service would have written it, with ids that no tenant here has."""
    tail = uuid4().hex[:8]
    return UUID.sub(lambda found: found[0][:-8] + f"{int(found[0][-8:], 16) ^ int(tail, 16):08x}", export)


def beliefs(api, export):
    """What was believed just as each statement had been recorded."""
    times = [line["recorded_at"] for line in parsed(export) if line["type"].startswith(("fact", "conflict"))]
    return [api.get("/semantic", params={"mode": "history", "known_at": at}).json() for at in times]


def without(value, *names):
    if isinstance(value, dict):
        return {key: without(entry, *names) for key, entry in value.items() if key not in names}
    return [without(entry, *names) for entry in value] if isinstance(value, list) else value


def portable_answers(api):
    """Less positions and entities' ids, which are each log's own, and ranks, which every retrieval moves."""
    found = without(answers(api), "position", "score")
    for name, answer in found.items():
        if "edges" in answer:
            labels = {node["id"]: node["label"] for node in answer["nodes"] if node["type"] == "entity"}
            edges = [(*(labels.get(e[end], e[end]) for end in ("from", "to")), e["type"]) for e in answer["edges"]]
            found[name] = sorted(labels.get(node["id"], node["id"]) for node in answer["nodes"]), sorted(edges)
        elif "injection_prompt" in answer:
            found[name] = sorted(answer["injection_prompt"].split("\n"))
    return found


def contents(api, **filters):
    page = api.get("/episodes", params={"order": "oldest", **filters}).json()
    return [episode["raw_content"] for episode in page["episodes"]]


def sentences(api, **filters):
    return sorted(fact["fact"] for fact in api.get("/semantic", params=filters).json()["memories"])


def test_an_empty_service_gives_the_same_export_and_the_same_answers(service, source, other_service, tmp_path):
    file = tmp_path / "backup.jsonl"
    before = portable_answers(source.api)
    service.cli("export", file, "--tenant", source.api.tenant)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    report = other_service.cli("import", file)
    copy = other_service.client_with(other_service.admin_key)
    assert copy.settle()["failed"] == 0
    assert "Episodes imported: 8." in report.stdout
    assert other_service.cli("export").stdout == file.read_text()
    assert portable_answers(copy) == before
    assert beliefs(copy, source.export) == beliefs(source.api, source.export)
    assert call(copy, "GET", "/conflicts?status=resolved") == call(source.api, "GET", "/conflicts?status=resolved")
    recorded = {event["event_id"]: event["recorded_at"] for event in call(source.api, "GET", "/events")["events"]}
    assert all(recorded[e["event_id"]] == e["recorded_at"] for e in call(copy, "GET", "/events")["events"])


def test_another_tenant_gets_the_same_under_ids_of_its_own(source, api):
    # A line at a time, with the workers running: they must not derive anew what a later line brings.
    imported(api, source.export, lines_at_once=1)
    api.settle()
    copy = exported(api)
    assert not {found[0] for found in UUID.finditer(copy)} & {found[0] for found in UUID.finditer(source.export)}
    assert renumbered(copy.split("\n")[2:]) == renumbered(source.export.split("\n")[2:])
    assert renumbered(beliefs(api, copy)) == renumbered(beliefs(source.api, copy))
    for status in ("open", "resolved"):
        theirs, ours = (call(client, "GET", f"/conflicts?status={status}") for client in (source.api, api))
        assert renumbered(ours) == renumbered(theirs) and ours["total"] == 1  # noqa: PT018

    # The copy goes back as what it came from, and erasing it leaves the first alone.
    assert imported(source.api, copy).keys() == {"already_there"}
    call(api, "POST", "/erase", user_id="default")
    assert without(parsed(exported(source.api)), "retrieval_count") == without(parsed(source.export), "retrieval_count")


def test_streams_with_later_events_keep_both_histories_and_still_verify(source, other_service):
    api, export = other_service.client(), unseen(source.export)
    slot = {"subject": "team", "predicate": "day", "cardinality": "one", "valid_from": "2024-01-01"}
    state(api, "The team meets on Sunday.", object="Sunday", **slot)
    call(api, "POST", "/agents", agent_id="guide", name="Newer")
    say(api, "I moved to Porto.", occurred_at="2024-12-01")
    gone = say(api, "Never mind.")
    api.consolidate("guide")

    imported(api, export, lines_at_once=7)
    call(api, "DELETE", f"/episodes/{gone}")
    api.settle()
    assert renumbered(beliefs(api, export)) == renumbered(beliefs(source.api, export))
    now = sentences(api)
    assert [text for text in now if "team meets" in text or "lives in" in text] == [
        "The team meets on Sunday.",  # recorded last, though the import came after it
        "The user lives in Porto.",
    ]
    assert call(api, "GET", "/agents/guide")["name"] == "Newer"
    for stream in other_service.sql("SELECT array_agg(recorded_at ORDER BY position) FROM events GROUP BY stream_id"):
        assert stream[0] == sorted(set(stream[0]))

    # Parts of a tenant, in the order that leaves references open for longest.
    parts = other_service.client()
    for agent_id in ("guide", "clerk"):
        imported(parts, exported(source.api, agent_id=agent_id))
        parts.settle()
    assert renumbered(beliefs(parts, export)[-1]) == renumbered(beliefs(source.api, export)[-1])

    before = portable_answers(api)
    other_service.cli("verify")
    other_service.cli("rebuild")
    assert portable_answers(api) == before


def test_a_second_import_adds_nothing_and_an_interrupted_one_resumes(source, api):
    export = unseen(source.export)
    lines = export.split("\n")
    first = imported(api, "\n".join(lines[:9]) + "\n")
    second = imported(api, export)
    assert second["already_there"] == first["episodes"] + first.get("facts", 0)
    api.settle()
    events = call(api, "GET", "/events")["total"]
    assert imported(api, export).keys() == {"already_there"}
    assert call(api, "GET", "/events")["total"] == events
    assert exported(api).split("\n")[2:] == lines[2:]


def test_what_was_erased_stays_erased_with_all_that_rests_on_it(service, api):
    origin = service.client()
    secret = say(origin, "I live in Zanzibar.")
    say(origin, "I work at Norrby Glass.")
    origin.consolidate("guide")
    old = exported(origin)
    episodes_only = HEADER + "".join(f"{line}\n" for line in old.split("\n") if '"episode_written"' in line)

    # Erased before its parse and its fact ever came.
    imported(api, episodes_only)
    (copy,) = [e for e in call(api, "GET", "/episodes")["episodes"] if "Zanzibar" in e["raw_content"]]
    call(api, "DELETE", f"/episodes/{copy['episode_id']}")
    assert imported(api, old, lines_at_once=1) == {"facts": 1, "already_there": 1, "erased": 2}
    assert "Zanzibar" not in exported(api)

    # Erased where it came from: a newer export tells of that, and an older one cannot undo it.
    call(origin, "DELETE", f"/episodes/{secret}")
    assert imported(origin, old) == {"already_there": 2, "erased": 2}
    third = service.client()
    imported(third, exported(origin))
    assert imported(third, old) == {"already_there": 2, "erased": 2}
    assert "Zanzibar" not in exported(third)


def test_episodes_that_were_exported_before_the_workers_came_are_worked_on(service, api):
    origin = service.client()
    say(origin, "I live in Lisbon.")
    (line,) = [line for line in exported(origin).split("\n") if '"episode_written"' in line]
    imported(api, f"{HEADER}{line}\n{END}")
    api.consolidate("guide")
    assert sentences(api) == ["The user lives in Lisbon."]
    assert call(api, "GET", "/episodes")["episodes"][0]["parsed_entities"] == ["Lisbon"]


def test_one_users_export_holds_what_they_wrote_and_nothing_of_others(service, api):
    slot = {"scope": "project", "subject": "build", "predicate": "tool", "cardinality": "one"}
    for user_id, word in (("ana", "Bazel"), ("bo", "Zanzibar")):
        say(api, f"I like {word}.", user_id=user_id)
        say(api, f"Shared {word} note.", user_id=user_id, scope="project")
        fact = state(api, f"Builds use {word}.", user_id=user_id, object=word, **slot)
        call(api, "POST", f"/semantic/{fact}/reinforce")
    api.settle()

    hers = service.cli("export", "--user", "ana", env=with_key(api)).stdout
    assert "Zanzibar" not in hers and '"bo"' not in hers  # noqa: PT018
    bound = api.with_key("admin", user_id="ana")
    assert "Zanzibar" not in exported(bound)
    refusal(bound.get("/export", params={"user_id": "bo"}), 403)
    assert "bound" in refusal(bound.post("/import", content=hers), 403)
    imported(copy := service.client(), hers)
    assert contents(copy) == ["I like Bazel.", "Shared Bazel note."]
    assert "Builds use Bazel." in sentences(copy)
    assert exported(api, agent_id="nobody") == HEADER + END


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda line: line["payload"].update(content="a\x00b"), "NUL"),
        (lambda line: line["payload"].update(content=""), "outside the content"),
        (lambda line: line["payload"]["address"].update(usr_id="x"), "Unknown field 'payload.address.usr_id'"),
        (lambda line: line["payload"]["address"].update(agent_id=""), "agent_id must have"),
        (lambda line: line["payload"].update(scope="task"), "needs a task_id"),
        (lambda line: line.update(recorded_at="2024-01-01T00:00:00"), "has no offset"),
        (lambda line: line.update(id="7"), "Invalid UUID"),
        (lambda line: line.update(type="episode_dreamt"), "type is missing or unknown"),
        (lambda line: line.update(type="remnant_export", version=2), "Upgrade Remnant"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(source, api, change, complaint):
    good, bad, *_ = (line for line in parsed(source.export) if line["type"] == "episode_written")
    change(bad)
    error = refusal(api.post("/import", content=f"{HEADER}{json.dumps(good)}\n\n{json.dumps(bad)}\n"))
    assert error.startswith("Line 4: ") and complaint in error  # noqa: PT018
    assert contents(api) == []


def test_a_body_needs_the_header_and_has_a_limit(api):
    assert "first line" in refusal(api.post("/import", content=END))
    assert "2000 lines" in refusal(api.post("/import", content=HEADER + END * 2000), 413)


def test_an_export_replaces_an_earlier_one_and_no_other_file(api, tmp_path):
    env = {"REMNANT_API_KEY": api.key}
    (notes := tmp_path / "notes.txt").write_text("Mine.")
    refused = api.service.cli("export", notes, env=env, check=False)
    assert (refused.returncode, "is not an export" in refused.stderr, notes.read_text()) == (1, True, "Mine.")

    (earlier := tmp_path / "earlier.jsonl").write_text('{"type":"remnant_export","version":1}\n')
    api.service.cli("export", earlier, env=env)
    assert earlier.read_text().endswith('{"type":"end"}\n')
