"""Log lines in the other processes' JSON form, without the memory that their logging set-up takes."""

import json
import sys
from datetime import UTC, datetime


def notice(event: str, level: str = "warning", **details: object) -> None:
    line = {"process": "edge", **details, "event": event, "level": level, "timestamp": datetime.now(UTC).isoformat()}
    print(json.dumps(line), file=sys.stderr, flush=True)
