"""How a command fails: one line on standard error, and an exit status that a supervisor can act on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from remnant_core.errors import Misconfigured, RemnantError

PREFIX = "error: "
# EX_CONFIG of sysexits.h: starting the process again will not help.
MISCONFIGURED = 78


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except (RemnantError, ExceptionGroup) as raised:
        error: BaseException = raised
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not isinstance(error, RemnantError):
            raise
        print(PREFIX + " ".join(str(error).splitlines()), file=sys.stderr, flush=True)
        sys.exit(MISCONFIGURED if isinstance(error, Misconfigured) else 1)
