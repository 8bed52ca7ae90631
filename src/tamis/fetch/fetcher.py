"""One page, with every policy applied on every hop."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tamis.context import Context
from tamis.contract.doctor import Finding
from tamis.contract.errors import FetchFailed, InvalidRequest, TargetError
from tamis.contract.limits import MAX_REDIRECTS
from tamis.fetch.messages import Fetched, FetchRequest
from tamis.fetch.robots import Robots
from tamis.net.guard import Guard
from tamis.net.http import HttpClient, SizeLimit
from tamis.net.proxy import ValidatingProxy
from tamis.net.urls import Url
from tamis.page.source import size_limit
from tamis.settings.fetch import FetchSettings
from tamis.store.database import Database

_REDIRECTS = {301, 302, 303, 307, 308}
_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class Fetcher:
    def __init__(self, http: HttpClient) -> None:
        self.http = http
        self.guard = http.proxy.guard
        self._robots = Robots(http)

    async def admit(self, url: Url) -> None:
        """Refuse what may not be served at all, not even from the cache."""
        self.guard.check(url.host, url.port)

    async def diagnose(self) -> list[Finding]:
        reach = ", ".join(["public addresses", *map(str, self.guard.allowed)])
        return [Finding(name="network", ok=True, detail=reach)]

    async def sitemaps(self, context: Context, url: Url) -> list[str]:
        """The sitemaps that this origin's robots.txt declares."""
        return list((await self._robots.rules(url)).sitemaps)

    async def fetch(
        self,
        context: Context,
        request: FetchRequest,
        held: Fetched | None = None,
        limit: SizeLimit = size_limit,
    ) -> Fetched:
        """The status is 304 if `held` is still right, and otherwise 2xx."""
        url = request.url
        for _ in range(MAX_REDIRECTS + 1):
            await self.admit(url)
            await self._robots.check(url)
            validators = _validators(held) if held and held.final_url == url.href else {}
            headers = {"accept": _ACCEPT, **validators}
            if url.origin == request.url.origin:
                headers |= _credentials(request)
            response = await self.http.send(url, headers=headers, limit=limit)
            status = response.status
            if status in _REDIRECTS and "location" in response.headers:
                try:
                    url = url.join(response.headers["location"])
                except InvalidRequest:
                    raise FetchFailed(f"{url.host} redirected to an invalid URL.") from None
            elif status < 300 or (status == 304 and validators):
                response.headers.pop("set-cookie", None)
                return Fetched(url.href, status, response.headers, response.body, time.time())
            else:
                raise TargetError(
                    f"{url.host} answered {status} for {url.path}.",
                    {"status": status},
                    retryable=status >= 500,
                )
        raise FetchFailed(
            f"{request.url.host} redirected more than {MAX_REDIRECTS} times.", retryable=False
        )


def _validators(held: Fetched) -> dict[str, str]:
    return {ask: held.headers[name] for name, ask in _VALIDATORS.items() if name in held.headers}


def _credentials(request: FetchRequest) -> dict[str, str]:
    headers = {name.lower(): value for name, value in request.headers.items()}
    if request.cookies:
        pairs = [f"{name}={value}" for name, value in request.cookies.items()]
        headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), *pairs]))
    return headers


@asynccontextmanager
async def open_fetcher(settings: FetchSettings, database: Database) -> AsyncIterator[Fetcher]:
    proxy = ValidatingProxy(Guard(settings.allow_networks))
    await proxy.start()
    try:
        yield Fetcher(HttpClient(proxy, settings.ca_file))
    finally:
        proxy.close()
