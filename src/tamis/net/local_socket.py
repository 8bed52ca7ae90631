"""A WebSocket to a program of our own, over a Unix socket."""

from pathlib import Path

import wreq
from wreq import exceptions as faults

from tamis.contract.limits import MAX_FILE_BYTES

_FAULTS = (
    faults.ConnectionError,
    faults.ConnectionResetError,
    faults.ProxyConnectionError,
    faults.RequestError,
    faults.UpgradeError,
    faults.WebSocketError,
    RuntimeError,  # wreq's word for a socket that has closed
)


class LocalSocket:
    """Every failure is a `ConnectionError`."""

    def __init__(self, socket: wreq.WebSocket) -> None:
        self._socket = socket

    @classmethod
    async def connect(cls, path: Path) -> "LocalSocket":
        # It never speaks TLS, and loading the authorities would cost more than a render.
        client = wreq.Client(proxies=[wreq.Proxy.unix(str(path))], tls_verify=False)
        try:
            socket = await client.websocket(
                "ws://localhost/", max_message_size=MAX_FILE_BYTES, max_frame_size=MAX_FILE_BYTES
            )
        except _FAULTS as fault:
            raise ConnectionError from fault
        return cls(socket)

    async def send(self, text: str) -> None:
        try:
            await self._socket.send(wreq.Message.from_text(text))
        except _FAULTS as fault:
            raise ConnectionError from fault

    async def receive(self) -> str:
        try:
            while message := await self._socket.recv():
                if (text := message.text) is not None:
                    return text
        except _FAULTS as fault:
            raise ConnectionError from fault
        raise ConnectionError
