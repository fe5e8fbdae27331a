"""What a check found."""

import asyncio
from collections.abc import Awaitable
from typing import Literal

from msgspec import Struct

from remnant_core.logs import describe


class Finding(Struct, frozen=True):
    part: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    mend: str = ""


async def attempt(part: str, check: Awaitable[Finding | str], mend: str, seconds: float = 15) -> Finding:
    """A check returns a line about a part that is well, or a finding of its own. Any error fails the part."""
    try:
        found = await asyncio.wait_for(check, seconds)
    except TimeoutError:
        return Finding(part, "failed", f"No answer within {seconds:g} s.", mend)
    except Exception as error:
        return Finding(part, "failed", describe(error).removesuffix(" Try again shortly."), mend)
    return Finding(part, "ok", found) if isinstance(found, str) else found
