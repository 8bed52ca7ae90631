"""A tunnel through the residential provider, to an address that the guard has vetted."""

import asyncio
import base64
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

from tamis.contract.errors import FetchFailed, TamisError, Unavailable
from tamis.net.authorities import read_authorities
from tamis.net.guard import Address
from tamis.settings.fetch import FetchSettings

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

# The details of an error that is not the site's doing.
PROVIDER_FAULT: dict[str, object] = {"source": "proxy"}
_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_TUNNEL_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Exit:
    """One residential address. The provider keeps it for as long as the session is used."""

    session: str
    country: str | None = None


class Upstream:
    def __init__(self, template: str, is_decodo: bool, ca_file: Path | None) -> None:
        self._template = template
        self._is_decodo = is_decodo
        self._ca_file = ca_file
        self.name = "Decodo" if is_decodo else "The residential proxy"
        self.chooses_country = "{country}" in template

    @classmethod
    def configured(cls, settings: FetchSettings) -> "Upstream | None":
        if settings.decodo_username and settings.decodo_password:
            name = quote(settings.decodo_username.removeprefix("user-"), safe="")
            password = quote(settings.decodo_password.get_secret_value(), safe="")
            user = f"user-{name}-country-{{country}}-session-{{session}}"
            return cls(f"http://{user}:{password}@{settings.decodo_gateway}", True, None)
        if settings.proxy_url:
            return cls(settings.proxy_url.get_secret_value(), False, settings.ca_file)
        return None

    async def connect(self, via: Exit, address: Address, port: int) -> Streams:
        template = self._template
        if not via.country:
            template = template.replace("-country-{country}", "")
        url = template.replace("{country}", via.country or "").replace("{session}", via.session)
        gateway = urlsplit(url)
        try:
            async with asyncio.timeout(_TUNNEL_SECONDS):
                streams = await asyncio.open_connection(
                    gateway.hostname, gateway.port or _PORTS[gateway.scheme], ssl=self._tls(gateway)
                )
                tunnel = self._socks if gateway.scheme.startswith("socks") else self._http
                try:
                    await tunnel(streams, gateway, address, port)
                except BaseException:
                    streams[1].close()
                    raise
                return streams
        except (OSError, EOFError, ValueError, IndexError, asyncio.LimitOverrunError):
            raise self._passing("could not be reached, or did not answer as a proxy") from None

    def _tls(self, gateway: SplitResult) -> ssl.SSLContext | None:
        if gateway.scheme != "https":
            return None
        context = ssl.create_default_context()
        if self._ca_file:
            context.load_verify_locations(cadata=read_authorities(self._ca_file))
        return context

    async def _http(self, streams: Streams, gateway: SplitResult, to: Address, port: int) -> None:
        reader, writer = streams
        target = f"[{to}]:{port}" if to.version == 6 else f"{to}:{port}"
        lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
        if gateway.username:
            token = base64.b64encode(b":".join(_credentials(gateway))).decode()
            lines.append(f"Proxy-Authorization: Basic {token}")
        writer.write("\r\n".join([*lines, "", ""]).encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        status = int(head.split()[1])
        if status == 407:
            raise self._spent() if b"traffic limit" in head else self._unknown_user()
        if status == 403:
            message = f"{self.name} does not allow this target. The site was not asked."
            raise FetchFailed(message, PROVIDER_FAULT, retryable=False)
        if status >= 300:
            raise self._passing(f"answered {status}")

    async def _socks(self, streams: Streams, gateway: SplitResult, to: Address, port: int) -> None:
        reader, writer = streams
        writer.write(b"\x05\x02\x00\x02")
        if (await reader.readexactly(2))[1] == 2:
            writer.write(b"\x01" + b"".join(bytes([len(p)]) + p for p in _credentials(gateway)))
            if (await reader.readexactly(2))[1]:
                raise self._unknown_user()
        writer.write(bytes([5, 1, 0, 1 if to.version == 4 else 4]) + to.packed + port.to_bytes(2))
        _, failure, _, kind, first = await reader.readexactly(5)
        if failure:
            raise self._passing("could not make the connection")
        await reader.readexactly({1: 3, 4: 15}.get(kind, first) + 2)

    def _passing(self, what: str) -> TamisError:
        return FetchFailed(f"{self.name} {what}. The site was not asked.", PROVIDER_FAULT)

    def _spent(self) -> TamisError:
        return Unavailable(f"{self.name}'s traffic limit is reached. Buy more.", PROVIDER_FAULT)

    def _unknown_user(self) -> TamisError:
        setting = "TAMIS_DECODO_*" if self._is_decodo else "TAMIS_PROXY_URL"
        return Unavailable(f"{self.name} refused the credentials in {setting}.", PROVIDER_FAULT)


def _credentials(gateway: SplitResult) -> list[bytes]:
    return [unquote(part or "").encode() for part in (gateway.username, gateway.password)]
