"""One scrape, by the cheapest tier that can answer it.

    cache        a fresh page is held
    conditional  the origin says that the held page still stands
    read         no data was asked for
    compiled     a stored extractor ran
    compile      an extractor was made or healed
    model        the model read the page itself

A shell is rendered first, and missing fields try a browser before a model (`escalation.py`).
Every door (routes, jobs, watches, search) comes through here.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tamis.context import Context
from tamis.contract.errors import TamisError
from tamis.contract.scrape import ScrapeReply, ScrapeRequest
from tamis.engine.answer import Answer, Question
from tamis.engine.cache import Cache, Entry
from tamis.engine.escalation import Escalation
from tamis.engine.extractors.service import Extractors
from tamis.engine.pages import Obtained, Pages, given_source, site_of
from tamis.engine.reply import build_reply
from tamis.engine.workers import Workers
from tamis.net.urls import parse_url
from tamis.page.source import Source
from tamis.reader.read import read_source

Observer = Callable[[Context, ScrapeRequest, ScrapeReply | TamisError], None]
OnPage = Callable[[Source], None]


class Ladder:
    def __init__(
        self,
        pages: Pages,
        cache: Cache,
        extractors: Extractors,
        workers: Workers,
        escalation: Escalation,
    ) -> None:
        self._pages = pages
        self._cache = cache
        self._extractors = extractors
        self._workers = workers
        self._escalation = escalation
        self.observers: list[Observer] = []  # told how every scrape ended

    async def scrape(
        self, context: Context, request: ScrapeRequest, on_page: OnPage = lambda source: None
    ) -> ScrapeReply:
        """`on_page` is shown what was fetched, even if no answer comes of it."""
        started, spent_before = time.monotonic(), context.meter.spent
        try:
            async with context.within(request.timeout_ms):
                reply = await self._climb(context, request, on_page)
        except TamisError as failure:
            for observe in self.observers:
                observe(context, request, failure)
            raise
        reply.meta.elapsed_ms = round((time.monotonic() - started) * 1000)
        reply.meta.credits = float(context.meter.spent - spent_before)
        for observe in self.observers:
            observe(context, request, reply)
        return reply

    async def _climb(
        self, context: Context, request: ScrapeRequest, on_page: OnPage
    ) -> ScrapeReply:
        question = Question.of(request)
        if request.is_given:
            source = await given_source(request)
            return build_reply(source.url, source, await self._answer(context, source, question))

        url = parse_url(request.url or "")
        page = await self._pages.get(context, url, request)
        on_page(page.source)
        ask = partial(self._ask, context)
        page, answer = await self._escalation.answer(context, request, page, question, ask)
        on_page(source := page.source)
        return build_reply(url.href + url.fragment, source, answer, page)

    async def _ask(self, context: Context, page: Obtained, question: Question) -> Answer:
        answer = await self._held_answer(context, page.entry, question)
        if answer is None:
            answer = await self._answer(context, page.source, question)
            if answer.reusable:
                self._cache.remember(page.entry, question, answer)
        return answer

    async def _held_answer(
        self, context: Context, entry: Entry, question: Question
    ) -> Answer | None:
        held = entry.answers.get(question)
        if held is None or question.schema is None:
            return held
        stamp = await self._extractors.stamp(context, site_of(entry.page.source), question.schema)
        if stamp != held.stamp:
            return None
        return replace(held, tier="compiled", tokens=0, healed=False, coalesced=False)

    async def _answer(self, context: Context, source: Source, question: Question) -> Answer:
        if question.schema is not None:
            context.progress("extract")
            return await self._extractors.answer(context, source, question)
        context.progress("read")
        reading = question.reading
        # What a caller's selector costs has little to do with the page's size.
        if reading.has_selectors:
            return Answer(await self._workers.apart(context, read_source, source, reading))
        return Answer(await self._workers.on_page(context, read_source, source, reading))
