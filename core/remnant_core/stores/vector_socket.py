"""The client's way to the Edge process. httpx's general transport took 40% of the client's time for a search."""

import asyncio

import httptools
import httpx

_IDLE_CONNECTIONS = 16

Answer = tuple[int, bytes]  # the status and the body
_Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class _Reply:
    """What httptools calls as it parses."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.complete = False

    def on_body(self, piece: bytes) -> None:
        self.pieces.append(piece)

    def on_message_complete(self) -> None:
        self.complete = True


class SocketTransport(httpx.AsyncBaseTransport):
    def __init__(self, path: str) -> None:
        self._path = path
        self._idle: list[_Connection] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        asked = b"%b %b" % (request.method.encode(), request.url.raw_path)
        status, content = await self.send(asked, request.content, request.extensions["timeout"]["read"])
        return httpx.Response(status, content=content)

    async def send(self, method_and_path: bytes, body: bytes, seconds: float) -> Answer:
        head = b"%b HTTP/1.1\r\nHost: edge\r\nContent-Length: %d\r\n\r\n" % (method_and_path, len(body))
        async with asyncio.timeout(seconds):
            reader, writer = await self._connection()
            try:
                response = await _exchange(reader, writer, head + body)
            except BaseException:
                # Its answer may still come, and must not be taken for the next request's.
                writer.transport.abort()
                raise
        if len(self._idle) < _IDLE_CONNECTIONS:
            self._idle.append((reader, writer))
        else:
            writer.close()
        return response

    async def aclose(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    async def _connection(self) -> _Connection:
        while self._idle:
            reader, writer = self._idle.pop()
            if not (reader.at_eof() or writer.is_closing()):
                return reader, writer
            writer.close()
        return await asyncio.open_unix_connection(self._path)


async def _exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, request: bytes) -> Answer:
    writer.write(request)
    reply = _Reply()
    parser = httptools.HttpResponseParser(reply)
    while not reply.complete:
        if not (data := await reader.read(1 << 16)):
            raise httpx.RemoteProtocolError("Edge closed the connection without an answer.")
        parser.feed_data(data)
    return parser.get_status_code(), b"".join(reply.pieces)
