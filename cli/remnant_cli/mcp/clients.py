"""Each client's configuration file, for a command that it starts or an address that it calls."""

import json
from enum import StrEnum
from typing import Any

_KEY = "REMNANT_API_KEY"


class Client(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    CURSOR = "cursor"
    OPENCODE = "opencode"


FILES = {
    Client.CLAUDE_CODE: ".mcp.json",
    Client.CODEX: ".codex/config.toml",
    Client.CURSOR: ".cursor/mcp.json",
    Client.OPENCODE: "opencode.json",
}


def for_command(client: Client, command: list[str]) -> str:
    program = {"command": command[0], "args": command[1:]}
    entries: dict[Client, dict[str, Any]] = {
        Client.CLAUDE_CODE: {"type": "stdio", **program},
        Client.CODEX: program,
        Client.CURSOR: {"type": "stdio", **program},
        Client.OPENCODE: {"type": "local", "command": command},
    }
    return _file(client, entries[client])


def for_address(client: Client, url: str) -> str:
    """The key is named, each client's own way, and never written: these files get committed."""
    entries: dict[Client, dict[str, Any]] = {
        Client.CLAUDE_CODE: {"type": "http", "url": url, "headers": _bearer(f"${{{_KEY}}}")},
        Client.CODEX: {"url": url, "bearer_token_env_var": _KEY},
        Client.CURSOR: {"url": url, "headers": _bearer(f"${{env:{_KEY}}}")},
        Client.OPENCODE: {"type": "remote", "url": url, "oauth": False, "headers": _bearer(f"{{env:{_KEY}}}")},
    }
    return _file(client, entries[client])


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def _file(client: Client, entry: dict[str, Any]) -> str:
    if client is Client.CODEX:
        # JSON's strings and lists are TOML's too, but for DEL, and for an emoji escaped as two halves.
        lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in entry.items())
        return "\n".join(["[mcp_servers.remnant]", *lines]).replace("\x7f", "\\u007f")
    # OpenCode 2 prefers `mcp.servers`, and still reads this form, which is the only one that OpenCode 1 knows.
    section = "mcp" if client is Client.OPENCODE else "mcpServers"
    return json.dumps({section: {"remnant": entry}}, indent=2, ensure_ascii=False)
