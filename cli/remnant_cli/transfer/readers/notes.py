"""Markdown and text files: one episode of the kind `note` for each."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any
from unicodedata import normalize

import yaml

from remnant_cli.transfer.fields import plain
from remnant_cli.transfer.filing import Filing, digest
from remnant_cli.transfer.findings import Finding, attempt
from remnant_cli.transfer.text import Text, TextFile
from remnant_core import limits
from remnant_core.episodes.requests import NewEpisode
from remnant_core.errors import Invalid

NAME = "notes"
MARKDOWN, PLAIN = (".md", ".markdown", ".mdx"), (".txt", ".text")
_PART_CHARS = limits.CONTENT_BYTES // 8  # two of these fit an episode at four bytes a character
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_HEADING = re.compile(r"\s*# +(.+)")
_DAY_IN_NAME = re.compile(r"(?<!\d)(19|20)\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(?!\d)")
_DATE_FIELDS = ("date", "created", "created_at")


def read_note(file: TextFile, source: str, filing: Filing) -> Iterator[Finding]:
    return attempt(file.name, _episodes, file, normalize("NFC", source), filing)


def _episodes(file: TextFile, source: str, filing: Filing) -> Iterator[NewEpisode]:
    with file.open() as text:
        parts = _parts(text)
        matter, body = _split(next(parts, ""))
        name, heading = PurePosixPath(source).stem, _HEADING.match(body)
        title = matter.pop("title", None)
        title = title if title and isinstance(title, str) else heading[1] if heading else name
        day = _DAY_IN_NAME.search(name)
        given = next((matter.pop(field) for field in _DATE_FIELDS if matter.get(field)), day and day[0])
        at = filing.dates.read(given) or datetime.fromtimestamp(file.path.stat().st_mtime, UTC)
        tags = _tags(matter.pop("tags", []))
        fields = {"kind": "note", "title": title[: limits.ID_CHARS], "tags": tags, "source": source, "metadata": matter}
        for first_or_rest in ([body], parts):
            for content in filter(None, (part.strip("\n").rstrip() for part in first_or_rest)):
                key = filing.numbered(digest("note", source, content))
                yield filing.episode(key, at, {**filing.owner(), **fields, "content": content})


def _parts(text: Text) -> Iterator[str]:
    """A very long file is cut at line ends."""
    while part := text.read(_PART_CHARS):
        if "\x00" in part:
            raise Invalid("This is not a text file.")
        yield part + text.readline(_PART_CHARS)


def _split(text: str) -> tuple[dict[str, Any], str]:
    """Front matter and the rest. What is not a YAML mapping was only text between two rules."""
    if found := _FRONT_MATTER.match(text):
        try:
            # Aliases can blow a few lines up into gigabytes. This loader keeps every value as the text that was typed.
            aliased = any(isinstance(token, yaml.AliasToken) for token in yaml.scan(found[1]))
            matter = None if aliased else yaml.load(found[1], yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            matter = None
        if isinstance(matter, dict):
            return {plain(name): value for name, value in matter.items()}, text[found.end() :]
    return {}, text


def _tags(given: object) -> list[str]:
    tags = given if isinstance(given, list) else str(given).split("," if "," in str(given) else None)
    return [str(tag).strip().removeprefix("#") for tag in tags]
