"""A client light enough to leave the cores to the server."""

import asyncio
import json
import re

import uvloop


class Line:
    """One kept-alive connection."""

    def __init__(self, port):
        self._port, self._streams = port, None

    async def call(self, path, body=None):
        """The status, and the reply's bytes."""
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        payload = b"" if body is None else json.dumps(body).encode()
        head = f"{'POST' if payload else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(payload)}\r\n\r\n"
        writer.write(head.encode() + payload)
        reply = await reader.readuntil(b"\r\n\r\n")
        length = int(re.search(rb"content-length: (\d+)", reply)[1])
        return int(reply[9:12]), await reader.readexactly(length)

    def close(self):
        if self._streams:
            self._streams[1].close()


def send_all(tamis, bodies, at_once=1, path="/v1/scrape"):
    """Each reply's status and bytes, in no order."""
    pending, replies = iter(bodies), []

    async def client():
        line = Line(tamis.port)
        for body in pending:
            replies.append(await line.call(path, body))
        line.close()

    async def run():
        await asyncio.gather(*(client() for _ in range(at_once)))

    uvloop.run(run())
    return replies
