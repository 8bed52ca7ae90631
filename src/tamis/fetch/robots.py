"""robots.txt, as RFC 9309 says."""

import time
from collections import OrderedDict

from protego import Protego

from tamis.contract.errors import RobotsDisallowed
from tamis.fetch.flight import SingleFlight
from tamis.net.http import HttpClient
from tamis.net.urls import Url

AGENT = "Tamis"
_KEPT_SECONDS = 3600
_KEPT_ORIGINS = 1000
_REDIRECTS = 5


class Robots:
    def __init__(self, http: HttpClient) -> None:
        self._http = http
        self._known: OrderedDict[str, tuple[float, Protego]] = OrderedDict()
        self._flights: SingleFlight[str, Protego] = SingleFlight()

    async def check(self, url: Url) -> None:
        if not (await self.rules(url)).can_fetch(url.href, AGENT):
            raise RobotsDisallowed(f"{url.origin}/robots.txt does not allow {url.path}.")

    async def rules(self, url: Url) -> Protego:
        expires, rules = self._known.get(url.origin, (0, None))
        if rules is None or expires < time.monotonic():
            rules, _ = await self._flights.run(url.origin, lambda: self._read(url))
            self._known[url.origin] = time.monotonic() + _KEPT_SECONDS, rules
            if len(self._known) > _KEPT_ORIGINS:
                self._known.popitem(last=False)
        return rules

    async def _read(self, page: Url) -> Protego:
        url = page.join("/robots.txt")
        for _ in range(_REDIRECTS + 1):
            response = await self._http.send(url)
            if response.status >= 500:
                raise RobotsDisallowed(
                    f"{page.origin}/robots.txt answered {response.status}, which allows nothing "
                    "until it recovers.",
                    retryable=True,
                )
            if response.status < 300:
                return Protego.parse(response.body.decode("utf-8-sig", "replace"))
            if response.status >= 400 or "location" not in response.headers:
                break
            url = url.join(response.headers["location"])
        return Protego.parse("")
