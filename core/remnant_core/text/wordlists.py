"""Word lists live in a `.words` file beside the module that reads them, as SQL does."""

from pathlib import Path


def load_words(module_file: str) -> dict[str, frozenset[str]]:
    """A `[name]` line opens a list, and `#` a comment line. Spaces part entries; `_` is a space inside one."""
    lists: dict[str, set[str]] = {}
    current: set[str] = set()
    for line in Path(module_file).with_suffix(".words").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            current = lists.setdefault(line.strip("[]"), set())
        elif not line.startswith("#"):
            current.update(word.replace("_", " ") for word in line.split())
    return {name: frozenset(words) for name, words in lists.items()}
