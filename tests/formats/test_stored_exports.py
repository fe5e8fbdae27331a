"""An export of an earlier build imports whole. Never edit an `export_N*.jsonl`: add one for each new version."""

from pathlib import Path

import pytest

from remnant_core.transfer.lines import PAYLOADS, VERSION
from tests.support.history import call
from tests.support.transfer import exported, imported, parsed

FOLDER = Path(__file__).parent
FACTS = {
    "export_1a.jsonl": {
        "The user lives in Lisbon.": "superseded",
        "The user lives in Ghent.": "active",
        "The user works at Norrby Glass.": "active",
        "The user hums.": "active",
        "The user plays the oboe.": "active",
        "The team meets on Monday.": "superseded",
        "The team meets on Friday.": "active",
        "Teo chairs the team.": "active",
        "Teo works remotely.": "superseded",
        "Teo sits here.": "active",
        "The office has a piano.": "archived",
        "Refunds need approval.": "active",
    },
    "export_1b.jsonl": {
        "The user lives in Lisbon.": "superseded",
        "The user lives in Ghent.": "active",
        "The user plays the oboe.": "active",
        "Deploys are on Fridays.": "superseded",
        "Deploys are on Tuesdays.": "active",
        "The user prefers short answers.": "archived",
    },
}


def stored(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def events(export):
    return {(line["type"], line["id"], line["recorded_at"]) for line in parsed(export) if "id" in line}


def test_every_version_and_every_type_of_line_is_stored():
    lines = [line for name in FACTS for line in parsed(stored(name))]
    assert {line["version"] for line in lines if "version" in line} == set(range(1, VERSION + 1))
    assert {line["type"] for line in lines} >= set(PAYLOADS)


@pytest.mark.parametrize("name", FACTS)
def test_a_stored_export_gives_its_events_and_its_facts(api, name):
    imported(api, stored(name))
    facts = call(api, "GET", "/semantic?mode=history")["memories"]
    assert {fact["fact"]: fact["status"] for fact in facts} == FACTS[name]
    assert api.settle()["failed"] == 0
    assert events(exported(api)) >= events(stored(name))
