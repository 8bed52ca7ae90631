"""The one HTTP client. It makes one exchange; redirects are the caller's to follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import wreq
from wreq import exceptions as faults

from tamis.contract.errors import FetchFailed, TamisError, TooLarge
from tamis.contract.limits import MAX_PAGE_BYTES, MIB
from tamis.net.proxy import ValidatingProxy
from tamis.net.urls import Url
from tamis.version import __version__

USER_AGENT = f"Tamis/{__version__}"

Method = Literal["GET", "POST"]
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


def _page_limit(start: bytes) -> int:
    return MAX_PAGE_BYTES


class HttpClient:
    def __init__(self, proxy: ValidatingProxy, ca_file: Path | None = None) -> None:
        self.proxy = proxy
        self._ca_file = ca_file

    async def send(
        self,
        url: Url,
        *,
        method: Method = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        limit: SizeLimit = _page_limit,
    ) -> Response:
        """To a URL that a user or a page chose: always through the validating proxy."""
        self.proxy.guard.check(url.host, url.port)
        try:
            return await _exchange(self._guarded, method, url.href, headers, body, limit)
        except _FAULTS as fault:
            if reason := self.proxy.reason(url.host, url.port):
                raise TamisError.from_json(reason.to_json()) from None
            raise _explained(fault, url) from None

    async def send_trusted(
        self,
        url: Url,
        *,
        method: Method = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Response:
        """To an endpoint that the operator configured, which may be private."""
        try:
            return await _exchange(self._trusted, method, url.href, headers, body, _page_limit)
        except _FAULTS as fault:
            raise _explained(fault, url) from None

    @cached_property
    def _guarded(self) -> wreq.Client:
        return self._client(proxies=[wreq.Proxy.all(self.proxy.url)])

    @cached_property
    def _trusted(self) -> wreq.Client:
        return self._client(no_proxy=True)

    def _client(self, **options: Any) -> wreq.Client:
        if self._ca_file:
            import certifi

            roots = Path(certifi.where()).read_bytes() + self._ca_file.read_bytes()
            options["tls_verify"] = wreq.CertStore.from_pem_stack(roots)
        return wreq.Client(
            user_agent=USER_AGENT,
            redirect=wreq.redirect.Policy.none(),
            pool_max_size=256,
            **options,
        )


async def _exchange(
    client: wreq.Client,
    method: Method,
    url: str,
    headers: Mapping[str, str] | None,
    body: bytes | None,
    limit: SizeLimit,
) -> Response:
    options: dict[str, Any] = {} if body is None else {"body": body}
    verb = getattr(wreq.Method, method)
    response = await client.request(verb, url, headers=dict(headers or {}), **options)
    received: dict[str, str] = {}
    for raw_name, raw_value in response.headers:
        name, value = str(raw_name, "ascii"), str(raw_value, "utf-8", "replace")
        received[name] = f"{received[name]}, {value}" if name in received else value
    content = bytearray()
    # Counted as it is decompressed, so a bomb is dropped at the limit.
    async with response.stream() as chunks:
        async for chunk in chunks:
            if isinstance(chunk, memoryview):
                content += chunk
                if len(content) > (most := limit(bytes(content[:1024]))):
                    raise TooLarge(
                        f"The response is over the limit of {most / MIB:g} MiB, once decompressed.",
                        {"limitBytes": most},
                    )
    return Response(response.status.as_int(), received, bytes(content))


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
