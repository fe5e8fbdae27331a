"""Stored text as Markdown, front matter and file names, in which it stays text. Pure."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from remnant_cli.readable import printable

# CommonMark's signs, then those of tables and of Obsidian's tags, highlights, maths, comments and block ids, then
# what makes a bare address a link or a line a plug-in's field.
_SIGNS = re.compile(r"[\\`*_\[\]|~#=$%^{}@]|:(?=[/:])|(?<=www)\.", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)])|(?=[-+]))")
# Obsidian takes some tags for HTML even after a backslash.
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_NOT_CHARACTERS = re.compile("[\ufffe\uffff]")
_STEM_BYTES = 80

Property = str | list[str] | None


def one_line(text: str, most: int | None = None) -> str:
    line = _NOT_CHARACTERS.sub("\ufffd", printable(" ".join(text.split())))
    return line if most is None or len(line) <= most else line[: most - 1].rstrip() + "…"


def escaped(text: str) -> str:
    line = _SIGNS.sub(r"\\\g<0>", one_line(text)).translate(_HTML)
    return _OPENS_A_BLOCK.sub(r"\1\\", line)


def quoted(text: str) -> str:
    """A block quote that keeps the text's lines and their indents."""
    lines = (line.expandtabs(4) for line in text.strip("\n").splitlines())
    shown = ("&nbsp;" * (len(line) - len(line.lstrip(" "))) + escaped(line) if line.strip() else "" for line in lines)
    return "\n".join(f"> {line}  " if line else ">" for line in shown)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def section(title: str, body: str, level: int = 2) -> str:
    return body and f"{'#' * level} {title}\n\n{body}"


def blocks(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def page(title: str, properties: Mapping[str, Property], *parts: str) -> str:
    front = [f"{name}: {_yaml(value)}" for name, value in properties.items() if value]
    return blocks(["\n".join(["---", *front, "---"]), f"# {escaped(title)}", *parts]) + "\n"


def _yaml(value: str | list[str]) -> str:
    """JSON is YAML, and it quotes every string. Obsidian finds links even in those, unless they are parted."""
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    return json.dumps(re.sub(r"\[(?=\[)|\](?=\()", r"\g<0> ", one_line(value)), ensure_ascii=False)


def file_stem(text: str) -> str:
    """Letters and digits of any script, which every file system takes and no link has to escape."""
    composed = unicodedata.normalize("NFC", re.sub("['’]", "", text))
    words = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in composed).split()
    return " ".join(words).encode()[:_STEM_BYTES].decode(errors="ignore").strip()


def as_compared(path: str) -> str:
    """What a file system that ignores letter case and composition sees of a name."""
    return unicodedata.normalize("NFD", path).casefold()
