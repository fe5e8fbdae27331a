"""Put pages in a vault's own folder, all at once, and leave alone whatever else is there.

The next folder is built beside the present one, with hard links to the files that stay, and the two are exchanged.
A manifest in each says which files are pages. It is only ever compared with what a walk finds, and no walk follows a
symbolic link, so neither can lead outside.
"""

import fcntl
import os
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from remnant_cli.wiki.markdown import as_compared
from remnant_cli.wiki.swap import exchange
from remnant_core.errors import Invalid

FOLDER = "Remnant"
_MANIFEST = ".remnant-wiki.json"
_NEXT, _PREVIOUS = ".remnant-wiki-next", ".remnant-wiki-previous"


class _Manifest(msgspec.Struct, frozen=True):
    format: Literal[1]
    pages: dict[str, str]  # each one's SHA-256, by its path


def check_place(vault: Path) -> None:
    folder = vault / FOLDER
    if os.path.lexists(vault) and not vault.is_dir():
        raise Invalid(f"{vault} is not a folder.")
    for path in (folder, vault / _NEXT, vault / _PREVIOUS):
        if path.is_symlink() or (path.exists() and not _is_ours(path)):
            raise Invalid(f"{path} was not written by `remnant wiki`. Move it, or name another folder.")


def _is_ours(folder: Path) -> bool:
    return folder.is_dir() and (_is_plain(folder / _MANIFEST) or not any(folder.iterdir()))


def replace_pages(vault: Path, pages: Mapping[str, str], *, overwrite: bool) -> bool:
    """Says whether anything changed."""
    vault.mkdir(parents=True, exist_ok=True)
    with _locked(vault):
        check_place(vault)
        folder, following, previous = vault / FOLDER, vault / _NEXT, vault / _PREVIOUS
        _tidy(vault)

        wanted = {name: _digest(text.encode()) for name, text in pages.items()}
        written = _written(folder)
        found = dict(_files(folder))
        ours = {name: _digest(path.read_bytes()) for name, path in found.items() if _is_page(name, path, written)}
        theirs = sorted(found.keys() - ours.keys())
        _check_room(folder, theirs, wanted)
        if not overwrite and (edited := sorted(name for name in ours if ours[name] != written[_composed(name)])):
            raise Invalid(
                f"{folder / edited[0]} has been edited{f' ({len(edited)} pages have)' if edited[1:] else ''}, so "
                "nothing was written. Copy what you want to keep into a note of your own, then give --overwrite."
            )
        if ours == wanted and len(written) == len(wanted):
            return False

        try:
            _build(following, wanted, {name: text for name, text in pages.items() if ours.get(name) != wanted[name]})
            for name in (*theirs, *(name for name in wanted if ours.get(name) == wanted[name])):
                _carry(found[name], following / name)
            if folder.exists():
                shutil.copymode(folder, following)
                if not exchange(following, folder):
                    folder.rename(previous)
                    following.rename(folder)
            else:
                following.rename(folder)
        finally:
            _tidy(vault)
        return True


def _tidy(vault: Path) -> None:
    """After a run, however it ended."""
    if (vault / _PREVIOUS).exists() and not (vault / FOLDER).exists():  # it ended between its two renames
        (vault / _PREVIOUS).rename(vault / FOLDER)
    for name in (_NEXT, _PREVIOUS):
        _clear(vault / name, vault / FOLDER)


@contextmanager
def _locked(vault: Path) -> Iterator[None]:
    descriptor = os.open(vault, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def _composed(name: str) -> str:
    """Some file systems give a name back with its accents apart."""
    return unicodedata.normalize("NFC", name)


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_page(name: str, path: Path, written: Mapping[str, str]) -> bool:
    return _composed(name) in written and _is_plain(path)


def _written(folder: Path) -> dict[str, str]:
    path = folder / _MANIFEST
    if not path.exists() or not any(_files(folder)):  # a manifest that stands alone may be half written
        return {}
    try:
        pages = msgspec.json.decode(path.read_bytes(), type=_Manifest).pages
    except msgspec.DecodeError:
        raise Invalid(f"{path} is damaged, or a later Remnant's. Move {folder} away, and run this again.") from None
    return {_composed(name): digest for name, digest in pages.items()}


def _files(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """All but the manifest, by path. A symbolic link or an empty folder counts as a file."""
    for path in sorted(folder.iterdir()) if folder.exists() else ():
        if _is_folder(path) and any(path.iterdir()):
            yield from _files(path, f"{prefix}{path.name}/")
        elif prefix or path.name != _MANIFEST:
            yield prefix + path.name, path


def _check_room(folder: Path, theirs: list[str], wanted: Mapping[str, str]) -> None:
    pages = set(map(as_compared, wanted))
    folders = {name.rpartition("/")[0] for name in pages}
    for name in theirs:
        parts, path = as_compared(name).split("/"), folder / name
        on_a_page = any("/".join(parts[:depth]) in pages for depth in (1, 2))
        if on_a_page or (as_compared(name) in folders and not _is_folder(path)):
            raise Invalid(f"{path} was not written by `remnant wiki`, and is where a page must go. Move it.")


def _build(folder: Path, digests: Mapping[str, str], pages: Mapping[str, str]) -> None:
    """The manifest comes first, so that the next run can tell what a killed one left."""
    folder.mkdir()
    with (folder / _MANIFEST).open("xb") as file:
        file.write(msgspec.json.format(msgspec.json.encode(_Manifest(1, dict(digests)), order="sorted")) + b"\n")
        file.flush()
        os.fsync(file.fileno())
    for name, text in pages.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def _carry(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if _is_folder(source):
        target.mkdir(exist_ok=True)
        return
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(source, target, follow_symlinks=False)


def _clear(spare: Path, folder: Path) -> None:
    """Remove a folder that is not in use. A note that was saved in it since it was carried over is moved back."""
    if not spare.exists():
        return
    written = _written(spare)
    for name, path in list(_files(spare)):
        kept = folder / name
        if _is_folder(path):
            continue
        if _is_page(name, path, written) or (
            os.path.lexists(kept) and kept.lstat().st_mtime_ns >= path.lstat().st_mtime_ns
        ):
            path.unlink()
        else:
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.replace(kept)
    for parent, folders, _ in os.walk(spare, topdown=False):
        for name in folders:
            Path(parent, name).rmdir()
    (spare / _MANIFEST).unlink(missing_ok=True)
    spare.rmdir()
