"""SQL lives in `.sql` files beside the code that runs it, each query under a `-- name:` line."""

import re
from pathlib import Path

# Seeing that a list is short, Postgres plans its query anew at every call, which can cost six times the running.
# Behind a subquery the length is hidden, and the one plan that serves long lists is kept for all.
_LIST_OF_IDS = re.compile(r"unnest\((\$\d+::uuid\[\])\)")


def load_queries(module_file: str, name: str | None = None) -> dict[str, str]:
    """The queries of `<name>.sql` in a module's folder; by default the file named like the module."""
    module = Path(module_file)
    text = module.with_name(f"{name or module.stem}.sql").read_text(encoding="utf-8")
    text = _LIST_OF_IDS.sub(r"unnest((SELECT \1))", text)
    _, *pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return {label: query.strip().removesuffix(";") for label, query in zip(pieces[::2], pieces[1::2], strict=True)}
