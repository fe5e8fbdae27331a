"""`remnant wiki`, read back with a CommonMark parser and a YAML parser."""

import json
import os
import re
import shutil
import unicodedata
from urllib.parse import unquote

import pytest
import yaml
from markdown_it import MarkdownIt

from remnant_core import limits
from tests.support.calls import AGENT, answer, listing, post, state, write, write_all
from tests.support.service import REMNANT, run_cli

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LISBON, GHENT = "The user lives in Lisbon.", "The user lives in Ghent."


class Page:
    def __init__(self, path):
        front, self.source = path.read_text().removeprefix("---\n").split("\n---\n", 1)
        self.path, self.properties, blocks = path, yaml.safe_load(front), MARKDOWN.parse(self.source)
        self.tokens = [token for block in blocks for token in (block, *(block.children or ()))]
        self.lines = [token.content for token in self.tokens if token.type == "text"]
        self.title = self.lines[0]
        targets = (unquote(token.attrs["href"]) for token in self.tokens if token.type == "link_open")
        self.links = {(path.parent / target).resolve() for target in targets}


def wiki(api, vault, *options, **how):
    env = {"REMNANT_API_URL": api.url, "REMNANT_API_KEY": api.key, "PYTHONDONTWRITEBYTECODE": "1"}
    return run_cli("wiki", vault, *options, env=env, **how)


def refused(api, vault, *options, **how):
    """The one line of the error. Nothing near the vault has changed."""
    before, result = files(vault.parent), wiki(api, vault, *options, check=False, **how)
    assert (result.returncode, files(vault.parent)) == (1, before)
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


def files(folder):
    return {
        str(path.relative_to(folder)): path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def linked_pages(vault):
    """Every page, once it is checked that each link leads to one and that the index leads to all."""
    pages = {path.resolve(): Page(path) for path in (vault / "Remnant").rglob("*.md")}
    reached, frontier = set(), {(vault / "Remnant/Index.md").resolve()}
    while frontier:
        assert frontier <= pages.keys()
        reached |= frontier
        frontier = {target for path in frontier for target in pages[path].links} - reached
    assert reached == pages.keys()
    return list(pages.values())


@pytest.fixture(scope="module")
def moved(service):
    """A tenant that tests only read."""
    api = service.client()
    write(api, "Hello. I live in Lisbon. It is sunny.", occurred_at="2023-01-10", user_id="ana")
    write(api, "I moved to Ghent.", occurred_at="2024-08-01T00:30:00+02:00", user_id="ana")
    api.consolidate(AGENT, user_id="ana")
    rule = state(api, "Deploys need the VPN.", user_id="bo", scope="project", project_id="shop")
    rival = [{"type": "contradicts", "semantic_id": rule["semantic_id"]}]
    state(api, "Deploys work from anywhere.", agent_id="other", scope="project", project_id="shop", relations=rival)
    task = {"files_changed": ["ship.sh"], "memories_used": [rule["semantic_id"]], "extract": False}
    write(api, "Shipped it.", user_id="bo", scope="project", project_id="shop", **task)
    api.settle()
    return api


@pytest.fixture(scope="module")
def first_vault(moved, tmp_path_factory):
    wiki(moved, vault := tmp_path_factory.mktemp("wiki") / "new" / "vault")
    return vault


@pytest.fixture
def vault(first_vault, tmp_path):
    return shutil.copytree(first_vault, tmp_path / "vault")


def test_facts_history_evidence_entities_and_timeline_are_linked(first_vault):
    pages = {page.title: page for page in linked_pages(first_vault)}

    def leads_to(title):
        return {other for other, page in pages.items() if page.path.resolve() in pages[title].links}

    scope, said = f"Agent {AGENT}, user ana", "Hello. I live in Lisbon. It is sunny."
    assert leads_to(LISBON) == {GHENT, said, "Lisbon", "2023-01", "2024-08", scope}
    assert "I live in Lisbon." in pages[LISBON].lines
    assert pages[LISBON].properties.items() >= {"status": "superseded", "object": "Lisbon", "user_id": "ana"}.items()
    assert leads_to("Ghent") == {GHENT, "I moved to Ghent.", scope}
    assert leads_to("2024-08") >= {LISBON, GHENT, "I moved to Ghent.", "2023-01"}
    lines = pages[scope].lines
    assert lines.index("Current facts") < lines.index(GHENT) < lines.index("History") < lines.index(LISBON)
    assert "Deploys need the VPN." in leads_to("Shipped it.") & leads_to("Deploys work from anywhere.")
    assert "In conflict with" in pages["Deploys need the VPN."].lines


def test_the_same_memories_give_the_same_bytes_and_a_second_run_writes_nothing(moved, first_vault, tmp_path):
    answer(post(moved, "/retrieve", agent_id=AGENT, user_id="ana", query="Where do I live?"))
    wiki(moved, tmp_path)
    assert files(tmp_path) == files(first_vault)
    folder = (tmp_path / "Remnant").stat()
    assert wiki(moved, tmp_path).stdout.startswith("No change")
    assert (tmp_path / "Remnant").stat().st_ino == folder.st_ino


def test_a_filter_or_a_bound_key_leaves_no_loose_links(moved, vault):
    wiki(moved, vault, "--agent", "other")
    assert [page.title for page in linked_pages(vault) if page.properties["type"] == "fact"] == [
        "Deploys work from anywhere."
    ]
    wiki(moved.with_key("read", user_id="bo"), vault)
    assert "Shipped it." in [page.title for page in linked_pages(vault)]
    assert "Lisbon" not in str(files(vault))


def test_what_others_put_in_the_vault_is_left_as_it_was(moved, vault, tmp_path):
    notes = [".obsidian/app.json", "Diary.md", "Remnant/Facts/Mine.md", "Remnant/Drafts/a/b.md", "../outside/far.md"]
    for name in notes:
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(name)
    (vault / "Remnant/Empty").mkdir()
    (vault / "Remnant/Away").symlink_to(tmp_path / "outside")
    (vault / "Remnant/Facts/Broken.md").symlink_to("nowhere")
    (vault / "Remnant").chmod(0o700)
    manifest = json.loads((vault / "Remnant/.remnant-wiki.json").read_text())
    manifest["pages"] |= {"../Diary.md": "", "Away/far.md": ""}
    (vault / "Remnant/.remnant-wiki.json").write_text(json.dumps(manifest))
    names = [*notes, "Remnant/Away", "Remnant/Facts/Broken.md", "Remnant/Timeline/2023-01.md"]

    def marks():
        return [((vault / name).lstat().st_ino, (vault / name).lstat().st_mtime_ns) for name in names[:-1]]

    before = marks()
    wiki(moved, vault, "--user", "nobody")
    assert marks() == before
    assert [(vault / name).read_text() for name in notes] == notes
    assert not (vault / names[-1]).exists()
    assert (vault / "Remnant/Empty").is_dir()
    assert (vault / "Remnant").stat().st_mode & 0o777 == 0o700
    assert sorted(path.name for path in vault.iterdir()) == [".obsidian", "Diary.md", "Remnant"]


def test_an_edited_page_is_replaced_only_when_that_is_asked_for(moved, vault, first_vault):
    (vault / "Remnant/Index.md").write_text("My thoughts.")
    assert "Index.md has been edited" in refused(moved, vault)
    wiki(moved, vault, "--overwrite")
    assert files(vault) == files(first_vault)


@pytest.mark.parametrize("name", ["Remnant", "Remnant/Facts"])
def test_nothing_is_written_through_a_symbolic_link(moved, vault, name):
    (vault / name).symlink_to((vault / name).rename(vault.parent / "elsewhere"))
    assert f"{name} was not written by" in refused(moved, vault, "--overwrite")


def test_a_note_in_a_pages_place_a_file_and_a_foreign_folder_are_refused(moved, vault):
    (vault / "Remnant/Index.md").rename(vault / "Remnant/index.md")
    assert "index.md was not written by" in refused(moved, vault, "--overwrite")
    assert "is not a folder" in refused(moved, vault / "Remnant/index.md")
    (vault / "Remnant/.remnant-wiki.json").unlink()
    assert "Remnant was not written by" in refused(moved, vault, "--overwrite")


@pytest.mark.parametrize("spare", [".remnant-wiki-next", ".remnant-wiki-previous"])
def test_what_a_killed_run_left_is_cleared_and_a_note_in_it_is_saved(moved, vault, first_vault, spare):
    (shutil.copytree if spare.endswith("next") else os.rename)(vault / "Remnant", vault / spare)
    (vault / spare / "Late.md").write_text("Saved just then.")
    wiki(moved, vault)
    assert files(vault) == files(first_vault) | {"Remnant/Late.md": b"Saved just then."}


def test_a_write_that_fails_part_way_leaves_the_old_pages_whole(api, vault):
    state(api, "This one fits.")
    write(api, "-" * 20_000, extract=False)
    with_small_files = ("bash", "-c", 'ulimit -f 16; exec "$@"', "-", *REMNANT)
    assert "File too large" in refused(api, vault, program=with_small_files)


def test_what_is_erased_is_gone_after_the_next_run(api, tmp_path):
    secret = write(api, "I live in Xanadu.", occurred_at="2020-05-01")
    write(api, "I moved to Ghent.", occurred_at="2024-08-01")
    api.consolidate(AGENT)
    wiki(api, tmp_path)
    assert {"Facts", "Episodes", "Entities"} == {name.split("/")[1] for name in files(tmp_path) if "Xanadu" in name}
    answer(api.delete(f"/episodes/{secret}"))
    wiki(api, tmp_path)
    assert GHENT in [page.title for page in linked_pages(tmp_path)]
    assert not re.search("Xanadu|2020-05", str(files(tmp_path)))


def test_stored_text_stays_text_in_pages_front_matter_and_file_names(api, tmp_path):
    texts = [
        "<script>x</script> ![a](http://a.example/b.png) [[Index]] `c` **d** &amp; \\",
        "# #tag %%hidden%% $x$ ==y== ~~z~~ ^id a::b | c",
        *("1. one", "- - -", "---", "> [!note] a", '"a": {b}', "../../up", "CON", "???", "🙂", "[x]: y"),
        *("C", "C++", "c#", "東京に住む" * 50, "मुंबई", "Cafe\u0301 noir", "a\x1b\x85\u2028\uffffb"),
    ]
    for number, text in enumerate(texts):
        ids = {"agent_id": texts[0], "user_id": texts[number % 2]}
        notes = {"title": text, "speaker": text, "tags": [text], "source": text, "commands_run": [text]}
        source = write(api, f"{text}\n---\n\n    {text}\n```", extract=False, **notes, **ids)
        quotes = [{"episode_id": source, "start": 0, "end": len(text)}]
        state(api, text, subject=f"s{number}", predicate="is", object=text, source_episode_ids=[source], quotes=quotes)
    api.settle()
    wiki(api, tmp_path)
    pages = linked_pages(tmp_path)
    facts = {page.properties["subject"]: page for page in pages if page.properties["type"] == "fact"}
    for number, text in enumerate(texts[:-1]):
        fact = facts[f"s{number}"]
        assert (fact.title, fact.lines.count(text) >= 2) == (text, True)
        assert fact.properties["object"].replace(" ", "") == text.replace(" ", "")
    ours = "heading|paragraph|bullet_list|list_item|blockquote|link|inline|text|hardbreak"
    for page in (page for page in pages if page.path.name != "Index.md"):
        assert [token.type for token in page.tokens if not re.match(ours, token.type)] == []
        assert not re.search(r"\[\[|::|://|[#$^=]|%(?!20)", re.sub(r"(?m)\\.|^#+ ", "", page.source))
        assert "[[" not in "".join(value for value in page.properties.values() if isinstance(value, str))
        assert len(unicodedata.normalize("NFD", page.path.name).encode()) <= 255
        assert not re.search(r'[<>:"\\|?*#^\[\]]|^[. ]', page.path.name)
    assert len({str(page.path).casefold() for page in pages}) == len(pages)
    assert {"मुंबई", "Café"} <= {page.path.name.split()[0] for page in pages}


def test_a_listing_of_several_pages_is_read_whole(api, tmp_path):
    for start in range(0, limits.PAGE_ITEMS + 1, 500):
        write_all(api, [f"n{n}" for n in range(start, min(start + 500, limits.PAGE_ITEMS + 1))], extract=False)
    wiki(api, tmp_path)
    assert len(list(tmp_path.glob("Remnant/Episodes/*.md"))) == listing(api)["total"] > limits.PAGE_ITEMS
    answer(post(api, "/erase", agent_id=AGENT), 202)  # so that the shared workers need not index them
