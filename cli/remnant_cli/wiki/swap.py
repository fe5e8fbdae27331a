"""Exchange two folders in one step, for which Python has no call."""

import ctypes
import os
import sys
from pathlib import Path

_AT_FDCWD = -100
_EXCHANGE = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP


def exchange(one: Path, other: Path) -> bool:
    """False, with nothing changed, where the system or the file system cannot."""
    library, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    try:
        if sys.platform == "darwin":
            status = library.renamex_np(first, second, _EXCHANGE)
        else:
            status = library.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
    except AttributeError:
        return False
    return bool(status == 0)
