"""Find the examples on a page of the docs, and run them.

Every Python block is an example, and every shell block that calls curl, unless the line before it is a comment
`<!-- not run: why -->`. A text block straight after an example is what it prints, with `...` for anything.
"""

import io
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

_BLOCK = re.compile(
    r"(?P<exempt>^ *<!-- not run: .+ -->\n+)?^ *```(?P<language>\w*)\n(?P<code>(?s:.*?))^ *```\n"
    r"(?:\n* *```text\n(?P<prints>(?s:.*?))^ *```\n)?",
    re.MULTILINE,
)
_OWN_SERVICE = re.compile(r"^export REMNANT_API_(KEY|URL)=.*$", re.MULTILINE)
_SHELL = """
set -aeo pipefail
curl() {{ command curl --fail-with-body --no-progress-meter "$@"; }}
{code}
env -0 > {variables}
"""


class Example(NamedTuple):
    line: int
    language: str
    code: str
    prints: str


def find_examples(page):
    for block in _BLOCK.finditer(page):
        language, code = block["language"], dedent(block["code"])
        is_curl = language in ("sh", "bash") and re.search(r"\bcurl ", code)
        if (language == "python" or is_curl) and not block["exempt"]:
            yield Example(page.count("\n", 0, block.start("code")), language, code, block["prints"] or "")


def shows(output, expected):
    """Whether the expected lines occur in the output, in order."""
    position = 0
    for piece in re.split(r"\n|\.\.\.", expected):
        if (position := output.find(piece.strip(), position)) < 0:
            return False
        position += len(piece.strip())
    return True


def run_examples(name, examples, env, cwd):
    """Run a page's examples in order, in a new process, and return what each printed."""
    aimed = [
        example._replace(
            code=re.sub(
                r"http://(127\.0\.0\.1|localhost):8080", env["REMNANT_API_URL"], _OWN_SERVICE.sub("", example.code)
            )
        )
        for example in examples
    ]
    result = subprocess.run(
        [sys.executable, "-P", __file__, name],
        input=json.dumps(aimed),
        env=os.environ | env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def _run_python(name, example, namespace):
    with redirect_stdout(io.StringIO()) as output:
        # The blank lines make a traceback give the page's own line numbers.
        exec(compile("\n" * example.line + example.code, name, "exec"), namespace)
    return output.getvalue()


def _run_shell(name, example):
    with tempfile.NamedTemporaryFile() as variables:
        script = _SHELL.format(code=example.code, variables=variables.name)
        result = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{name}:{example.line} failed:\n{result.stdout}\n{result.stderr}")
        os.environ.update(pair.split("=", 1) for pair in Path(variables.name).read_text().split("\0") if pair)
    return result.stdout


if __name__ == "__main__":
    page_name, shared = sys.argv[1], {"__name__": "__main__"}
    outputs = [
        _run_python(page_name, example, shared) if example.language == "python" else _run_shell(page_name, example)
        for example in map(Example._make, json.load(sys.stdin))
    ]
    print(json.dumps(outputs))
