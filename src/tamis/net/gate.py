"""A browser's only way out, for as long as one render lasts.

Tamis answers a page's HTTP requests itself, so all that belongs here is a WebSocket. Chromium
cannot give a SOCKS password; instead, only a target that the page has announced gets through.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from tamis.contract.errors import TamisError
from tamis.net.proxy import (
    GRANTED,
    HANDSHAKE_SECONDS,
    Count,
    Route,
    ValidatingProxy,
    read_methods,
    read_target,
    splice,
)
from tamis.net.tunnels import Target
from tamis.net.upstream import Exit
from tamis.net.urls import Url


class Gate:
    port: int

    def __init__(self, proxy: ValidatingProxy, via: Exit | None, count: Count) -> None:
        self._proxy = proxy
        self._via = via
        self._count = count
        self._announced: dict[Target, str] = {}  # with each one's scheme
        self._news = asyncio.Event()
        self._clients: set[asyncio.StreamWriter] = set()

    def announce(self, url: Url) -> None:
        self._announced[url.host, url.port] = url.scheme
        self._news.set()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = server.sockets[0].getsockname()[1]
        self._proxy.guard.own_ports.add(self.port)
        try:
            yield
        finally:
            server.close()
            self._proxy.guard.own_ports.discard(self.port)
            for client in self._clients:
                client.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients.add(writer)
        try:
            with suppress(OSError, EOFError, ValueError, TamisError):
                async with asyncio.timeout(HANDSHAKE_SECONDS):
                    await read_methods(reader)
                    writer.write(b"\x05\x00")
                    target = await read_target(reader)
                    while target not in self._announced:
                        self._news.clear()
                        await self._news.wait()
                far = await self._proxy.connect(target, Route(self._via, self._announced[target]))
                if not writer.is_closing():
                    writer.write(GRANTED)
                await splice((reader, writer), far, self._counted)
        finally:
            self._clients.discard(writer)
            writer.close()

    def _counted(self, size: int) -> bool:
        return self._count(size) and (not self._via or self._proxy.count_residential(size))
