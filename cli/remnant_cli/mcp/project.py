"""A project id for the repository at hand, the same in every clone and worktree of it."""

import re
import subprocess
from pathlib import Path

# Credentials, scheme and port are left out, so that an SSH and an HTTPS clone agree.
_URL = re.compile(r"[a-z][\w+.-]*://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/(?P<path>[^?#]+).*", re.IGNORECASE)
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]{2,}):(?!//)(?P<path>.+)")


def project_id(folder: Path) -> str:
    """The remote's host and path. Without a remote, the name of the repository's folder, or of this one."""
    remotes = _git(folder, "remote").split()
    if remotes:
        address = _git(folder, "remote", "get-url", "origin" if "origin" in remotes else remotes[0])
        if found := _URL.fullmatch(address) or _SCP.fullmatch(address):
            return f"{found['host']}/{found['path'].strip('/').removesuffix('.git')}".lower()
    if common := _git(folder, "rev-parse", "--git-common-dir"):
        store = (folder / common).resolve()
        return store.parent.name if store.name == ".git" else store.name.removesuffix(".git")
    return folder.resolve().name or "default"


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
