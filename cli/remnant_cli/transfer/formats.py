"""Tell a file's format from its content, and read it."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from remnant_cli.transfer.filing import Filing
from remnant_cli.transfer.findings import Finding, Unreadable
from remnant_cli.transfer.json_values import Value, read_values
from remnant_cli.transfer.readers import chatgpt, csv_transcript, notes, remnant_export
from remnant_cli.transfer.readers.mcp_memory import McpMemory
from remnant_cli.transfer.readers.mem0 import Mem0
from remnant_cli.transfer.readers.openai_messages import OpenAiMessages
from remnant_cli.transfer.text import TextFile
from remnant_core.errors import Invalid

_JSON = re.compile(r'[\s\[]*\{\s*"|\s*\[\s*\]\s*$')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_KNOWN = "a message with role and content, a list of messages, a ChatGPT conversation, a mem0 memory, an MCP entity"


def read_file(file: TextFile, filing: Filing) -> Iterator[Finding]:
    suffix = file.path.suffix.lower()
    if file.path.is_dir():
        return _read_folder(file, filing)
    with file.open() as text:
        start = text.read(4096)
    if not start.strip():
        raise Invalid(f"{file.name} is empty.")
    if suffix not in notes.MARKDOWN:
        if suffix in _JSON_SUFFIXES or _JSON.match(start):
            return _read_json(file, filing)
        # Spreadsheets save tables as .txt too. A note that merely has a line reading "Message" is no table.
        header = csv_transcript.find_header(file)
        if header is not None and (suffix not in notes.PLAIN or header.known > 1):
            filing.formats[csv_transcript.NAME] = None
            return csv_transcript.read_csv(file, header, filing)
    if suffix in (*notes.MARKDOWN, *notes.PLAIN):
        filing.formats[notes.NAME] = None
        return notes.read_note(file, file.path.name, filing)
    raise Invalid(
        f"{file.name} is not JSON, a .md or .txt note, or a CSV transcript. "
        "A transcript needs a header row with a column named content, text or message."
    )


def _read_folder(folder: TextFile, filing: Filing) -> Iterator[Finding]:
    """Its notes, and the conversations of an unpacked ChatGPT export. Links may lead anywhere, and are left alone."""
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder.path, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            source = path.relative_to(folder.path).as_posix()
            file = TextFile(path, str(Path(folder.name, source)), folder.encoding)
            is_file = path.is_file() and not path.is_symlink()
            if is_file and path.suffix.lower() in (*notes.MARKDOWN, *notes.PLAIN):
                filing.formats[notes.NAME] = None
                yield from notes.read_note(file, source, filing)
            elif is_file and chatgpt.FILE_NAME.fullmatch(source):
                yield from _read_json(file, filing)
            else:
                filing.passed_over += 1
    yield from (Unreadable(str(error.filename), f"Cannot read it: {error.strerror}.") for error in closed)


def _read_json(file: TextFile, filing: Filing) -> Iterator[Finding]:
    rest = read_values(file)
    if (first := next(rest, None)) is None:
        return
    values = chain([first], rest)
    if isinstance(first, Value) and remnant_export.recognises(first.value):
        if filing.names_owner:
            raise Invalid(
                "A Remnant export keeps its own agents and users. Give --agent and --user to `remnant export`."
            )
        filing.formats[remnant_export.NAME] = None
        yield from remnant_export.read_export(values)
        return
    readers = (chatgpt.ChatGpt(filing), McpMemory(filing), Mem0(filing, file), OpenAiMessages(filing))
    for entry in values:
        if isinstance(entry, Unreadable):
            yield entry
        elif reader := next((reader for reader in readers if reader.recognises(entry.value)), None):
            filing.formats[reader.name] = None
            yield from reader.read(*entry)
        else:
            yield Unreadable(entry.place, f"This is none of: {_KNOWN} or relation, the first line of a Remnant export.")
