"""One page on one network, with every rule applied on every hop."""

import time
from functools import partial

from tamis.context import Context
from tamis.contract.errors import FetchFailed, TargetError
from tamis.contract.limits import MAX_REDIRECTS
from tamis.fetch.classify import Verdict
from tamis.fetch.manners import Manners
from tamis.fetch.messages import Fetched, FetchRequest
from tamis.fetch.redirects import redirection, refresh
from tamis.fetch.refusal import Refused
from tamis.net.http import HttpClient, Response, SizeLimit
from tamis.net.upstream import Exit
from tamis.net.urls import Url

_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_ACCEPT = {"accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


class Documents:
    def __init__(self, http: HttpClient, manners: Manners) -> None:
        self._http = http
        self._manners = manners
        self._accept = {} if http.as_browser else _ACCEPT

    async def get(
        self,
        context: Context,
        request: FetchRequest,
        via: Exit | None,
        held: Fetched | None,
        limit: SizeLimit,
    ) -> Fetched:
        url = request.url
        jar = request.jar()
        paid: set[str] = set()  # a page costs an origin one token, however it redirects
        for _ in range(MAX_REDIRECTS + 1):
            crawl_delay = await self._manners.permit(context, url, via)
            if url.origin not in paid:
                paid.add(url.origin)
                await self._manners.take_turn(context, url, crawl_delay)
            validators = _validators(held) if held and held.final_url == url.href else {}
            credentials = request.credentials(url, jar.header_for(url))
            headers = self._accept | validators | credentials
            send = partial(self._http.send, url, headers=headers, limit=limit, via=via)
            response, verdict = await self._manners.persist(context, url, crawl_delay, send)
            jar.add(url, response.cookies)
            if target := redirection(url, response):
                url = target
                continue
            if response.status != 304 or not validators:
                require_content(url, response, verdict)
            if target := refresh(url, response):
                url = target
                continue
            return Fetched(
                url.href,
                response.status,
                response.headers,
                response.body,
                time.time(),
                egress="residential/http" if via else "direct/http",
                kind=verdict.kind,
                cookies=jar.received,
            )
        raise too_many_redirects(request.url)


def require_content(url: Url, response: Response, verdict: Verdict) -> None:
    if verdict.is_block:
        raise Refused(url.origin, verdict, response.status)
    if response.status >= 300:
        raise TargetError(
            f"{url.host} answered {response.status} for {url.path}.",
            {"status": response.status, "class": verdict.kind},
            retryable=response.status >= 500,
        )


def too_many_redirects(url: Url) -> FetchFailed:
    return FetchFailed(f"{url.host} redirected more than {MAX_REDIRECTS} times.", retryable=False)


def _validators(held: Fetched) -> dict[str, str]:
    return {ask: held.headers[name] for name, ask in _VALIDATORS.items() if name in held.headers}
