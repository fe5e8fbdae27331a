"""Count durable single appends a second, over connections that each wait for an answer before they send again."""

import argparse
import asyncio
import itertools
import re
import time
from urllib.parse import urlsplit

import msgspec
import uvloop

from benchmarks.generated import episode
from benchmarks.metrics import table
from benchmarks.service import Service, running
from benchmarks.speed import spread

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


async def _append(service: Service, user_id: str, until: float) -> list[float]:
    """HTTP is written by hand here, since a library's client would take as much of the machine as the service."""
    address, times = urlsplit(service.url), []
    bodies = [msgspec.json.encode(episode("appends", n + 1) | {"user_id": user_id}) for n in range(100)]
    head = f"POST /api/v1/episodes HTTP/1.1\r\nHost: {address.netloc}\r\nX-API-Key: {service.key}\r\n".encode()
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    for body in itertools.cycle(bodies):
        if (started := time.perf_counter()) > until:
            break
        writer.write(b"%bContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (head, len(body), body))
        answer = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(_LENGTH.findall(answer)[0]))
        if not answer.startswith(b"HTTP/1.1 201"):
            raise SystemExit(f"An append was refused: {content[:300]!r}")
        times.append((time.perf_counter() - started) * 1000)
    writer.close()
    return times


async def measure(service: Service, connections: int, seconds: float) -> dict[str, float]:
    started = time.perf_counter()
    each = await asyncio.gather(*(_append(service, f"u{n}", started + seconds) for n in range(connections)))
    elapsed, times = time.perf_counter() - started, [sample for own in each for sample in own]
    if (stored := service.call("GET", "/episodes?limit=1")["total"]) != len(times):
        raise SystemExit(f"{len(times)} appends were acknowledged, and {stored} are stored.")
    return {"appends/s": len(times) / elapsed, **spread("append", times)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connections", type=int, default=32, help="each writes to a stream of its own")
    parser.add_argument("--seconds", type=float, default=20)
    given, rows = parser.parse_args(), {}
    for workers in (0, 1):
        with running(None, workers) as service:
            rows[str(workers)] = uvloop.run(measure(service, given.connections, given.seconds))
    print(table("workers on the same machine", rows))


if __name__ == "__main__":
    main()
