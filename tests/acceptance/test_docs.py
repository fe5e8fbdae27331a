"""The examples in the README and the docs run against the real service, and print what the pages say."""

import re
from pathlib import Path

import pytest

import remnant
from tests.support.examples import find_examples, run_examples, shows
from tests.support.llm import Reply, running_llm

ROOT = Path(__file__).parents[2]
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))) if any(find_examples(page.read_text()))
]


def check_page(name, text, api, folder):
    examples = list(find_examples(text))
    with running_llm() as llm:
        llm.refuse = lambda request: Reply("Noted.")
        env = {"REMNANT_API_URL": api.url, "REMNANT_API_KEY": api.key, "no_proxy": "127.0.0.1"}
        env |= {"OPENAI_BASE_URL": llm.url, "OPENAI_API_BASE": llm.url, "OPENAI_API_KEY": "unused"}
        outputs = run_examples(name, examples, env | {"LANGSMITH_TRACING": "false"}, folder)
    for example, output in zip(examples, outputs, strict=True):
        assert shows(output, example.prints), f"{name}:{example.line} printed:\n{output}\nand not:\n{example.prints}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_on_a_page_work(page, api, tmp_path):
    check_page(str(page), page.read_text(), api, tmp_path)


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```python\nx = 1\n```\n\n```python\nx.nothing\n```\n", "line 6"),
        ('```sh\ncurl -s "$REMNANT_API_URL/api/v1/agents" | cat\n```\n', "API key is required"),
        ("```python\nprint('one')\n```\n\n```text\ntwo\n```\n", "printed"),
    ],
    ids=["raises", "is refused", "prints something else"],
)
def test_a_broken_example_fails_its_page(api, tmp_path, page, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_page("page.md", page, api, tmp_path)


def test_the_sdk_page_names_every_method_and_error():
    page = (ROOT / "docs/sdk.md").read_text()
    with remnant.Remnant(api_key="unused") as client:
        groups = {f"{name}.": group for name, group in vars(client).items() if not name.startswith("_")}
        names = [
            prefix + name for prefix, group in {"": client, **groups}.items() for name in dir(group) if name[0] != "_"
        ]
    assert [name for name in (*names, *remnant.__all__) if not re.search(rf"`{name}\b", page)] == []
