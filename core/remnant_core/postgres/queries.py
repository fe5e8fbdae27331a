"""SQL lives in `.sql` files beside the code that runs it, each query under a `-- name:` line."""

import re
from pathlib import Path


def load_queries(module_file: str, name: str | None = None) -> dict[str, str]:
    """The queries of `<name>.sql` in a module's folder; by default the file named like the module."""
    module = Path(module_file)
    text = module.with_name(f"{name or module.stem}.sql").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return {label: query.strip().removesuffix(";") for label, query in zip(pieces[::2], pieces[1::2], strict=True)}
