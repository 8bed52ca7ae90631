"""The ladder's first rungs: the cache, a conditional request, a shared fetch."""

import base64
import hashlib
from dataclasses import dataclass, replace
from typing import Literal

from tamis.context import Context
from tamis.contract.errors import InvalidRequest, TooLarge
from tamis.contract.limits import MIB
from tamis.contract.scrape import PageInput, ScrapeOptions
from tamis.engine.cache import Cache, Entry
from tamis.engine.freshness import may_store
from tamis.fetch.fetcher import Fetcher
from tamis.fetch.flight import SingleFlight
from tamis.fetch.messages import FetchRequest
from tamis.net.urls import parse_url
from tamis.page.source import Source, size_limit

LOCAL_SITE = "local"
# All that a 304 may change about the page that is held.
_REFRESHED = ("cache-control", "expires", "date", "age", "etag", "last-modified", "vary")


@dataclass(frozen=True, slots=True)
class Obtained:
    entry: Entry
    tier: Literal["cache", "conditional"] | None = None  # None: the origin sent it whole
    coalesced: bool = False


class Pages:
    def __init__(self, fetcher: Fetcher, cache: Cache, always_revalidate: bool = False) -> None:
        self._always_revalidate = always_revalidate
        self._fetcher = fetcher
        self._cache = cache
        self._flights: SingleFlight[str, Obtained] = SingleFlight()
        self._sharing: dict[str, Context] = {}
        # A page that one server was allowed to fetch is not for a stricter one on the same home.
        self._reach = ",".join(sorted(map(str, fetcher.guard.allowed)))

    async def source(self, context: Context, page: PageInput, options: ScrapeOptions) -> Source:
        """The page as it was given, or else fetched."""
        if page.is_given:
            return given_source(page)
        request = FetchRequest.of(parse_url(page.url or ""), options)
        source = (await self.obtain(context, request, options.max_age_ms)).entry.page.source
        return replace(source, personal=request.is_personal)

    async def obtain(self, context: Context, request: FetchRequest, max_age_ms: int) -> Obtained:
        await self._fetcher.admit(request.url)
        if request.is_personal:
            context.progress("fetch")
            return Obtained(Entry("", context.account, await self._fetcher.fetch(context, request)))
        identity = f"{context.account} {self._reach} {request.identity}"
        key = hashlib.sha256(identity.encode()).hexdigest()
        held = await self._cache.get(key)
        if held and held.is_fresh(max_age_ms) and not self._always_revalidate:
            if held.page.final_url != request.url.href:
                await self._fetcher.admit(parse_url(held.page.final_url))
            return Obtained(held, "cache")

        context.progress("fetch")
        # The shared fetch has as long as its most patient caller.
        shared = self._sharing.setdefault(key, replace(context))
        shared.deadline = max(shared.deadline, context.deadline)
        try:
            obtained, joined = await self._flights.run(
                key, lambda: self._fetch(shared, request, key, held)
            )
        finally:
            if key not in self._flights:
                self._sharing.pop(key, None)
        return replace(obtained, coalesced=joined)

    async def _fetch(
        self, context: Context, request: FetchRequest, key: str, held: Entry | None
    ) -> Obtained:
        page = await self._fetcher.fetch(context, request, held.page if held else None)
        page = replace(page, cookies=())
        if held and page.status == 304:
            kept = {name: value for name, value in held.page.headers.items() if name != "age"}
            kept |= {name: page.headers[name] for name in _REFRESHED if name in page.headers}
            page = replace(held.page, headers=kept, fetched_at=page.fetched_at, egress=page.egress)
            obtained = Obtained(Entry(key, context.account, page, held.answers), "conditional")
        else:
            obtained = Obtained(Entry(key, context.account, page))
        if may_store(page.headers):
            await self._cache.put(obtained.entry)
        elif held:
            await self._cache.drop(key)
        return obtained


def given_source(page: PageInput) -> Source:
    url = parse_url(page.url).href if page.url else None
    if page.html is not None:
        source = Source(page.html.encode(errors="replace"), "text/html; charset=utf-8", url)
    else:
        try:
            body = base64.b64decode("".join((page.file or "").split()), validate=True)
        except ValueError:
            raise InvalidRequest("file: this is not base64.") from None
        source = Source(body, page.content_type or "", url)
    if len(source.body) > (most := size_limit(source.body)):
        raise TooLarge(f"The page is over the limit of {most // MIB} MiB.", {"limitBytes": most})
    return source


def site_of(source: Source) -> str:
    return parse_url(source.url).site if source.url else LOCAL_SITE
