"""One HTTP request to the studio's process, and its answer.

Each keystroke of each author passes through here, on the loop that serves colleagues. httpx2 takes several times as
long for it as a colleague's whole request does.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable

import httptools

Header = tuple[bytes, bytes]

_READ_BYTES = 1 << 16


class Exchange:
    """It raises `OSError` if the other side goes away. Close it when done."""

    def __init__(self) -> None:
        self.status = 0
        self.headers: list[Header] = []
        self.is_complete = False
        """Whether the whole answer has been read."""
        self._parser = httptools.HttpResponseParser(self)
        self._body = bytearray()
        self._writer: asyncio.StreamWriter | None = None

    async def ask(self, port: int, line: bytes, headers: Iterable[Header], body: AsyncIterator[bytes]) -> None:
        """Sends a request whose method and target are in `line`, and waits for the answer's headers."""
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", port)
        fields = b"".join(b"%b: %b\r\n" % header for header in headers)
        self._writer.write(b"%b HTTP/1.1\r\nhost: studio\r\ntransfer-encoding: chunked\r\n%b\r\n" % (line, fields))
        async for piece in body:
            if piece:
                self._writer.write(b"%x\r\n%b\r\n" % (len(piece), piece))
                await self._writer.drain()
        self._writer.write(b"0\r\n\r\n")
        while not self.status:
            await self.read()

    async def read(self) -> None:
        if not (data := await self._reader.read(_READ_BYTES)):
            raise ConnectionResetError
        self._parser.feed_data(data)

    def take_body(self) -> bytes:
        """What has been read of it since the last time."""
        body, self._body = bytes(self._body), bytearray()
        return body

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers.append((name.lower(), value))

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()

    def on_body(self, data: bytes) -> None:
        self._body += data

    def on_message_complete(self) -> None:
        self.is_complete = True
