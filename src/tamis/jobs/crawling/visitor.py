"""One page of a job: through the ladder, to a result and the links to follow."""

import json
import logging
import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache

from tamis.context import Context
from tamis.contract.errors import Internal, TamisError
from tamis.contract.jobs import CrawlRequest, JobOptions
from tamis.contract.scrape import ScrapeReply
from tamis.engine.answer import Question
from tamis.engine.assembly import Engine
from tamis.engine.ladder import Trace
from tamis.jobs.crawling.basis import add_earlier_work, basis_of
from tamis.jobs.crawling.frontier import Claim, Outcome
from tamis.jobs.mapping.scope import Candidate, Scope
from tamis.net.identity import digest, page_key, without_noise
from tamis.net.urls import parse_url
from tamis.page.document import Page
from tamis.page.navigation import next_page
from tamis.page.source import Source
from tamis.reader.read import ReadOptions, read

log = logging.getLogger(__name__)
_LINK_TARGET = re.compile(r"\]\([^)\s]{0,4000}\)")
_LOGOUT = re.compile(r"\b(log|sign)[-_]?(out|off)\b|\b(abmelden|d[eé]connexion)\b", re.IGNORECASE)
_LINKS_REMEMBERED = 4096  # a site's menus repeat on every page


def links_of(source: Source, paginate: bool) -> list[str]:
    if not source.is_html:
        return []
    page = Page(source)
    if paginate:
        return [link] if (link := next_page(page)) else []
    return list(read(page, ReadOptions(frozenset({"links"}))).formats["links"])


def start_claim(request: CrawlRequest) -> Claim:
    url = parse_url(request.url)
    return Claim(page_key(without_noise(url), request.ignore_query), url.href, url.origin, 0)


class Visitor:
    def __init__(
        self,
        engine: Engine,
        new_context: Callable[[], Context],
        request: JobOptions,
        root: str | None,
    ) -> None:
        self._engine = engine
        self._new_context = new_context
        self._crawl = crawl = request if isinstance(request, CrawlRequest) else None
        self._asked = options = request.scrape
        self._follows = bool(crawl and (crawl.paginate or crawl.sitemap != "only"))
        if crawl and self._follows and not crawl.paginate:
            options = options.model_copy(update={"formats": [*options.wanted_formats, "links"]})
        self._options = options
        self._anonymous = options.model_copy(update={"headers": {}, "cookies": {}})
        self._home = parse_url(crawl.url).origin if crawl else None
        self._start_key = start_claim(crawl).key if crawl else None
        self.schema = Question.of(options).schema
        self.paginates = bool(crawl and crawl.paginate)
        self.scope: Scope | None = None
        if root:
            self.begin_at(root)

    def begin_at(self, root: str) -> Scope:
        assert self._crawl
        self.scope = Scope(self._crawl, parse_url(root), not self._crawl.paginate)
        self._admit = lru_cache(_LINKS_REMEMBERED)(self.scope.admit)
        return self.scope

    async def visit(self, claim: Claim) -> Outcome:
        context = self._new_context()
        is_away = self._home and claim.origin != self._home
        options = self._anonymous if is_away else self._options
        reply = None
        seen: list[Source] = []
        trace = Trace()
        try:
            await self._engine.pages.wait_turn(context, parse_url(claim.url), options)
            reply = await self._engine.ladder.scrape(
                context, options.for_url(claim.url), seen.append, trace
            )
            outcome = Outcome(claim, self._document(reply, claim), basis=basis_of(trace, reply))
        except Exception as failure:
            outcome = _failed(claim, failure, trace)
        outcome.credits = float(context.meter.spent)
        if self._crawl:
            await self._follow(context, outcome, reply, seen[-1] if seen else None)
        return outcome

    async def stamp(self, site: str) -> Hashable:
        assert self.schema
        return await self._engine.extractors.stamp(self._new_context(), site, self.schema)

    async def answer_again(self, earlier: Outcome) -> Outcome:
        """The same page, as the site's extractor reads it now."""
        context, claim, basis, reply = self._new_context(), earlier.claim, earlier.basis, None
        assert basis
        trace, request = Trace(basis.page), self._asked.for_url(claim.url)
        try:
            reply = await self._engine.ladder.answer_again(context, request, trace)
            add_earlier_work(reply.meta, basis.meta, earlier.credits)
            outcome = Outcome(claim, self._document(reply, claim), basis=basis_of(trace, reply))
        except Exception as failure:
            outcome = _failed(claim, failure, trace)
        outcome.credits = earlier.credits + float(context.meter.spent)
        if self.paginates:  # whether a list goes on depends on its data
            await self._follow(context, outcome, reply, basis.page.source)
            return outcome
        return replace(
            earlier,
            body=outcome.body,
            failed=outcome.failed,
            credits=outcome.credits,
            basis=outcome.basis,
        )

    def _document(self, reply: ScrapeReply, claim: Claim) -> bytes:
        unasked = set() if "links" in self._asked.wanted_formats else {"links"}
        body = reply.model_dump_json(exclude=unasked).encode()
        if claim.inputs is None:
            return body
        return body[:-1] + f',"inputs":{json.dumps(claim.inputs)}}}'.encode()

    async def _follow(
        self, context: Context, outcome: Outcome, reply: ScrapeReply | None, source: Source | None
    ) -> None:
        crawl, claim = self._crawl, outcome.claim
        assert crawl
        final_url = outcome.final_url = (source and source.url) or claim.url
        if self.scope is None or (claim.key == self._start_key and not claim.depth):
            scope = self.scope or self.begin_at(final_url)
            final: Candidate | None = scope.candidate(parse_url(final_url))
        elif final_url == claim.url:
            final = Candidate(claim.key, claim.url, claim.origin)
        else:
            final = self._admit(final_url)
        if final is None:
            outcome.body = None  # a redirect led out of the crawl
            return
        outcome.final_key = final.key if final.key != claim.key else None
        outcome.breaks_chain = crawl.paginate and source is None and not outcome.is_absent
        if source is None or not self._follows:
            return
        if crawl.paginate:
            outcome.content_key = "content " + digest(_content(reply, source))
            if reply and reply.meta.empty:
                return
        if reply and not crawl.paginate:
            links = reply.links or []
        else:
            links = await self._links(context, source, crawl.paginate)
        if self._asked.cookies or self._asked.headers:
            links = [link for link in links if not _LOGOUT.search(link)]  # it would end the session
        outcome.links = list(filter(None, map(self._admit, links)))
        outcome.link_depth = claim.depth + (not crawl.paginate)
        outcome.too_deep = outcome.link_depth > crawl.max_depth

    async def _links(self, context: Context, source: Source, paginate: bool) -> list[str]:
        """A page that gave no data, such as the home page, still leads to those that do."""
        try:
            async with context.within(self._asked.timeout_ms):
                return await self._engine.workers.on_page(context, links_of, source, paginate)
        except TamisError:
            return []


def _content(reply: ScrapeReply | None, source: Source) -> str:
    if reply and reply.data:
        return json.dumps(reply.data, sort_keys=True)
    text = reply and (reply.markdown or reply.text)
    # The link to the next page differs on every one.
    return _LINK_TARGET.sub("", text) if text else source.body.decode("latin-1")


def _failed(claim: Claim, failure: Exception, trace: Trace) -> Outcome:
    if isinstance(failure, TamisError):
        return replace(_failure(claim, failure), basis=basis_of(trace, failure))
    log.error("a job's page failed unexpectedly", exc_info=failure)
    return _failure(claim, Internal("Tamis failed unexpectedly on this page."))


def _failure(claim: Claim, failure: TamisError) -> Outcome:
    inputs = {} if claim.inputs is None else {"inputs": claim.inputs}
    body = {"url": claim.url, "error": failure.to_json(), **inputs}
    return Outcome(claim, json.dumps(body).encode(), True, failure.details.get("status") == 404)
