"""The one HTTP client. It makes one exchange; redirects are the caller's to follow."""

import string
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import wreq
from wreq import exceptions as faults
from wreq.emulation import Platform, Profile

from tamis.contract.errors import FetchFailed, TamisError, TooLarge
from tamis.contract.limits import MAX_PAGE_BYTES, MIB
from tamis.net.authorities import all_authorities, read_authorities
from tamis.net.proxy import ValidatingProxy, cap_reached
from tamis.net.upstream import Exit
from tamis.net.urls import Url
from tamis.version import __version__

USER_AGENT = f"Tamis/{__version__}"
_BROWSER_PROFILE = Profile.Chrome154
BROWSER_AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/154.0.0.0 Safari/537.36"
)
_SINGLE_HEADERS = {"location", "content-type", "retry-after", "etag"}

Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
SizeLimit = Callable[[bytes], int]  # from a body's first bytes to the most it may hold

_FAULTS = (
    faults.BodyError,
    faults.BuilderError,
    faults.ConnectionError,
    faults.ConnectionResetError,
    faults.DecodingError,
    faults.ProxyConnectionError,
    faults.RequestError,
    faults.TimeoutError,
    faults.TlsError,
)


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: dict[str, str]  # names in lower case; a repeated header is joined with commas
    body: bytes
    cookies: tuple[str, ...] = ()  # each Set-Cookie, none of which is in `headers`


@dataclass(frozen=True, slots=True)
class _Call:
    method: Method
    url: Url
    headers: Mapping[str, str] | None
    body: bytes | None
    limit: SizeLimit
    truncate: bool = False


def _page_limit(start: bytes) -> int:
    return MAX_PAGE_BYTES


class HttpClient:
    def __init__(
        self,
        proxy: ValidatingProxy,
        ca_file: Path | None = None,
        contact: str | None = None,
        as_browser: bool = False,
    ) -> None:
        self.proxy = proxy
        self.as_browser = as_browser
        self._honest_agent = f"{USER_AGENT} (+{contact})" if contact else USER_AGENT
        self.user_agent = BROWSER_AGENT if as_browser else self._honest_agent
        self.authorities = read_authorities(ca_file)
        self._clients: dict[tuple[bool, bool], wreq.Client] = {}

    async def send(
        self,
        url: Url,
        *,
        method: Method = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        limit: SizeLimit = _page_limit,
        truncate: bool = False,
        via: Exit | None = None,
    ) -> Response:
        """To a URL that a user or a page chose: always through the validating proxy.

        A body over the limit is an error, unless `truncate`. `via` is a residential exit.
        """
        self.proxy.guard.check(url.host, url.port)
        call = _Call(method, url, headers, body, limit, truncate)
        route = {"proxy": wreq.Proxy.all(self.proxy.url(via))} if via else {}
        try:
            response = await _exchange(self._client(True, self.as_browser), call, route)
        except _FAULTS as fault:
            if reason := self.proxy.reason(url.host, url.port, via):
                raise TamisError.from_json(reason.to_json()) from None
            raise _explained(fault, url) from None
        # A body that has no stated length looks whole when the cap cuts it.
        if via and self.proxy.residential_bytes > self.proxy.residential_ceiling:
            raise cap_reached()
        return response

    async def send_trusted(
        self,
        url: Url,
        *,
        method: Method = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        as_browser: bool = False,
    ) -> Response:
        """To an endpoint that the operator configured, which may be private.

        `as_browser` takes Chrome's TLS and headers. `headers` override either identity's.
        """
        call = _Call(method, url, headers, body, _page_limit)
        try:
            return await _exchange(self._client(False, as_browser), call, {})
        except _FAULTS as fault:
            raise _explained(fault, url) from None

    def _client(self, guarded: bool, as_browser: bool) -> wreq.Client:
        if client := self._clients.get((guarded, as_browser)):
            return client
        options: dict[str, Any] = {"redirect": wreq.redirect.Policy.none(), "pool_max_size": 256}
        options |= (
            {"proxies": [wreq.Proxy.all(self.proxy.url())]} if guarded else {"no_proxy": True}
        )
        if as_browser:
            options["emulation"] = wreq.Emulation(_BROWSER_PROFILE, Platform.Windows)
        else:
            options["user_agent"] = self._honest_agent
        if self.authorities:
            options["tls_verify"] = wreq.CertStore.from_pem_stack(all_authorities(self.authorities))
        client = self._clients[guarded, as_browser] = wreq.Client(**options)
        return client


async def _exchange(client: wreq.Client, call: _Call, options: dict[str, Any]) -> Response:
    if call.body is not None:
        options["body"] = call.body
    verb = getattr(wreq.Method, call.method)
    response = await client.request(
        verb, call.url.href, headers=dict(call.headers or {}), **options
    )
    received: dict[str, str] = {}
    cookies = []
    for raw_name, raw_value in response.headers:
        name, value = str(raw_name, "ascii"), str(raw_value, "utf-8", "replace")
        if name == "location":  # bytes of any encoding go back to the site as they came
            value = quote(bytes(raw_value), safe=string.punctuation + " ")
        if name == "set-cookie":
            cookies.append(value)
        elif name in received and name not in _SINGLE_HEADERS:
            received[name] += f", {value}"
        else:
            received[name] = value
    content = bytearray()
    # Counted as it is decompressed, so a bomb is dropped at the limit.
    async with response.stream() as chunks:
        async for chunk in chunks:
            if isinstance(chunk, memoryview):
                content += chunk
                if len(content) > (most := call.limit(bytes(content[:1024]))):
                    if call.truncate:
                        del content[most:]
                        break
                    raise TooLarge(
                        f"The response is over the limit of {most / MIB:g} MiB, once decompressed.",
                        {"limitBytes": most},
                    )
    return Response(response.status.as_int(), received, bytes(content), tuple(cookies))


def _explained(fault: Exception, url: Url) -> FetchFailed:
    # wreq's own text holds the whole URL, whose query may be a secret.
    text = str(fault)
    if "CERTIFICATE_VERIFY_FAILED" in text:
        return FetchFailed(
            f"The TLS certificate of {url.host} could not be verified. If a private authority "
            "signed it, name that authority's file in TAMIS_CA_FILE.",
            retryable=False,
        )
    if isinstance(fault, faults.TlsError) or "SSL" in text:
        return FetchFailed(f"The TLS handshake with {url.host} failed. Does it serve only http?")
    if isinstance(fault, faults.DecodingError | faults.BodyError):
        return FetchFailed(f"{url.host} sent a body that was cut short or corrupt. Try again.")
    return FetchFailed(f"The connection to {url.host} failed before it answered. Try again.")
