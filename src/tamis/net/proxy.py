"""The validating proxy: it resolves once, vets every address and connects to a vetted one.

It speaks SOCKS5, so that HTTP and HTTPS are both tunnelled and a refusal is never mistaken for the
site's own answer. SOCKS cannot say why it refused, so the reason is kept for the client to collect.
"""

import asyncio
import os
import secrets
from collections import OrderedDict
from contextlib import suppress
from ipaddress import ip_address

from tamis.contract.errors import FetchFailed, TamisError
from tamis.net.guard import Guard

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_HANDSHAKE_SECONDS = 5
_CONNECT_SECONDS = 10
_REASONS_KEPT = 1024
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


class ValidatingProxy:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._password = secrets.token_hex(16)
        self._reasons: OrderedDict[tuple[str, int], TamisError] = OrderedDict()

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.port: int = self._server.sockets[0].getsockname()[1]
        self.guard.own_ports.add(self.port)

    def close(self) -> None:
        self._server.close()

    @property
    def url(self) -> str:
        return f"socks5h://direct:{self._password}@127.0.0.1:{self.port}"

    def reason(self, host: str, port: int) -> TamisError | None:
        """Why the latest connection to this target was not made."""
        return self._reasons.get((host, port))

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(_HANDSHAKE_SECONDS):
                target = await self._handshake(reader, writer)
            try:
                far_reader, far_writer = await self._connect(*target)
            except TamisError as refusal:
                self._reasons[target] = refusal
                if len(self._reasons) > _REASONS_KEPT:
                    self._reasons.popitem(last=False)
                writer.write(_REFUSED)
                return
            self._reasons.pop(target, None)
            writer.write(_GRANTED)
            await asyncio.gather(_relay(reader, far_writer), _relay(far_reader, writer))
        except (OSError, EOFError, ValueError):
            pass  # not our client, or it left
        finally:
            writer.close()

    async def _handshake(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> tuple[str, int]:
        async def counted() -> bytes:
            return await reader.readexactly((await reader.readexactly(1))[0])

        if await reader.readexactly(1) != b"\x05" or 2 not in await counted():
            raise ValueError("SOCKS5 with a password is required")
        writer.write(b"\x05\x02")
        await reader.readexactly(1)
        _route, password = await counted(), await counted()
        if not secrets.compare_digest(password, self._password.encode()):
            raise ValueError("wrong password")
        writer.write(b"\x01\x00")
        _, command, _, kind = await reader.readexactly(4)
        if command != 1:
            raise ValueError("only CONNECT is served")
        if kind == 3:
            host = (await counted()).decode("ascii").strip("[]")
        else:
            host = str(ip_address(await reader.readexactly(4 if kind == 1 else 16)))
        return host, int.from_bytes(await reader.readexactly(2))

    async def _connect(self, host: str, port: int) -> Streams:
        cause = "no address"
        for address in await self.guard.resolve(host, port):
            try:
                async with asyncio.timeout(_CONNECT_SECONDS):
                    return await asyncio.open_connection(str(address), port)
            except OSError as failure:
                cause = os.strerror(failure.errno) if failure.errno else "no answer"
        raise FetchFailed(f"Could not connect to {host} on port {port}: {cause}.")


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while (chunk := await source.read(256 * 1024)) and not sink.is_closing():
                sink.write(chunk)
                await sink.drain()
    finally:
        sink.close()
