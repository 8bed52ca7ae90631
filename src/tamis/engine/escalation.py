"""When fields are missing from a page that has scripts, a browser is tried: once for each layout.

That comes before any model is paid. Whether it helped is remembered.
"""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from tamis.context import Context
from tamis.contract.errors import CannotExtract, HealLimit, TamisError
from tamis.contract.scrape import ScrapeOptions
from tamis.engine.answer import Answer, Question
from tamis.engine.pages import Obtained, Pages, site_of
from tamis.engine.workers import Workers
from tamis.fetch.notes import Notes
from tamis.page.document import Page
from tamis.page.source import Source
from tamis.page.text import visible_text

Ask = Callable[[Obtained, Question], Awaitable[Answer]]

_HELPED_SECONDS = 30 * 86400
_DID_NOT_HELP_SECONDS = 86400
_FAILED_SECONDS = 600
_LANDMARK = re.compile(
    rb"""<script [^<>]{0,200}?src=["']?([^"'\s?>]{1,200})| id=["']([\w-]{1,60})"""
)
_LANDMARKS = 12
_SEARCHED_BYTES = 128 * 1024


@dataclass(frozen=True)
class _Outcome:
    page: Obtained
    answer: Answer | TamisError

    @property
    def filled(self) -> int:
        """How many fields have a value, in any record."""
        data = None if isinstance(self.answer, TamisError) else self.answer.data
        records = [r for r in (data if isinstance(data, list) else [data]) if isinstance(r, dict)]
        return len({name for r in records for name, v in r.items() if v not in (None, [])})

    def after(self, earlier: "_Outcome") -> "_Outcome":
        """A second answer about one page must not hide the work that the first did."""
        first, second = earlier.answer, self.answer
        if isinstance(first, Answer) and isinstance(second, Answer) and second.tier == "compiled":
            return _Outcome(self.page, replace(second, tier=first.tier, healed=first.healed))
        return self


class Escalation:
    def __init__(self, pages: Pages, notes: Notes, workers: Workers, has_model: bool) -> None:
        self._pages = pages
        self._notes = notes
        self._workers = workers
        self._has_model = has_model
        self._trials: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def answer(
        self, context: Context, options: ScrapeOptions, page: Obtained, question: Question, ask: Ask
    ) -> tuple[Obtained, Answer]:
        if question.schema is None or not self._pages.could_render(page, options):
            return page, await ask(page, question)
        source = page.entry.page.source
        site = _digest(f"{context.account} {site_of(source)} {question.schema.key}".encode())
        # Most sites never needed a trial, and are spared working out the layout.
        lesson = self._notes.get("layout", site) and self._notes.get(
            "layout", _layout(site, source)
        )
        if lesson:
            outcome = await self._as_learned(context, options, page, question, ask, lesson)
        else:
            outcome = await self._learn(context, options, page, question, ask, site)
        if isinstance(outcome.answer, TamisError):
            raise outcome.answer
        return outcome.page, outcome.answer

    async def _as_learned(
        self,
        context: Context,
        options: ScrapeOptions,
        page: Obtained,
        question: Question,
        ask: Ask,
        lesson: str,
    ) -> _Outcome:
        if lesson == "browser":
            page = await self._pages.rendered(context, page, options)
        return await _try(ask, page, question)

    async def _learn(
        self,
        context: Context,
        options: ScrapeOptions,
        page: Obtained,
        question: Question,
        ask: Ask,
        site: str,
    ) -> _Outcome:
        assert question.schema
        pays = self._has_model and question.compiler != "free"
        unpaid = replace(question, compiler="free") if pays else question
        # `model` asks whenever it compiles, so it must not find a free compile already made.
        probes = not (pays and question.compiler == "model")
        best = static = (
            await _try(ask, page, unpaid) if probes else _Outcome(page, CannotExtract(""))
        )
        if static.filled >= len(question.schema.fields):
            return static
        layout = _layout(site, page.entry.page.source)
        async with self._trials.setdefault(layout, asyncio.Lock()):
            if lesson := self._notes.get("layout", layout):
                learned = await self._as_learned(context, options, page, question, ask, lesson)
                return learned.after(static)
            rendered = await self._pages.tentatively_rendered(context, page, options)
            if rendered and probes:
                tried = await _try(ask, rendered, unpaid)
                best = tried if tried.filled > static.filled else static
            if pays and best.filled < len(question.schema.fields):
                is_richer = rendered and await self._shows_more(context, rendered, page)
                chosen = rendered if rendered and is_richer else best.page
                paid = (await _try(ask, chosen, question)).after(best)
                best = paid if paid.filled >= best.filled else best
            helped = best.page is not page and best.filled > static.filled
            seconds = _DID_NOT_HELP_SECONDS if rendered else _FAILED_SECONDS
            lesson, seconds = ("browser", _HELPED_SECONDS) if helped else ("static", seconds)
            await self._notes.put("layout", layout, lesson, seconds)
            await self._notes.put("layout", site, "tried", _HELPED_SECONDS)
        return best

    async def _shows_more(self, context: Context, one: Obtained, other: Obtained) -> bool:
        sources = one.entry.page.source, other.entry.page.source
        shown, before = [await self._workers.on_page(context, _words, s) for s in sources]
        return not shown <= before


async def _try(ask: Ask, page: Obtained, question: Question) -> _Outcome:
    try:
        return _Outcome(page, await ask(page, question))
    except (CannotExtract, HealLimit) as failure:
        return _Outcome(page, failure)


def _words(source: Source) -> set[str]:
    return set(visible_text(Page(source).tree).split())


def _layout(site: str, source: Source) -> str:
    """Pages of one template begin with the same scripts and ids, give or take their numbers."""
    found = _LANDMARK.findall(source.body, 0, _SEARCHED_BYTES)
    scripts, ids = (
        [mark for mark in marks if mark] for marks in zip((b"", b""), *found, strict=True)
    )
    landmarks = b" ".join(scripts[:_LANDMARKS] + ids[:_LANDMARKS])
    return _digest(site.encode() + re.sub(rb"\d+", b"", landmarks))


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:32]
