"""Answers a question about a page with the account's extractor for its site.

1. Run the stored variants. If one passes its health check, that is all.
2. Otherwise take the extractor's lease, and run them again: another request may just have compiled.
3. Review the page: adopt it, heal, or compile. Ask the model for what is left, if it may be asked.
"""

import time
from collections.abc import Hashable

from tamis.compiler.features.query import query_of
from tamis.context import Context
from tamis.contract.doctor import Finding
from tamis.contract.errors import (
    CannotExtract,
)
from tamis.contract.extractors import Extractor, TeachRequest
from tamis.engine.answer import Answer, Question
from tamis.engine.extractors import refusals, work
from tamis.engine.extractors.catalogue import Catalogue
from tamis.engine.extractors.consult import Consultant
from tamis.engine.extractors.job import Job, answer_of, refusal
from tamis.engine.extractors.leases import Leases
from tamis.engine.extractors.model_step import NO_MODEL
from tamis.engine.extractors.patience import Patience
from tamis.engine.extractors.rebuild import Rebuilder
from tamis.engine.extractors.shelf import Shelf
from tamis.engine.extractors.suggestions import RecentSuggestions
from tamis.engine.pages import Pages, site_of
from tamis.engine.workers import Workers
from tamis.extract.schema import Schema
from tamis.extract.skeleton import template_of
from tamis.fetch.classify import classify
from tamis.net.http import HttpClient
from tamis.page.source import Source
from tamis.settings.compiler import CompilerSettings
from tamis.store.database import Database

_FLUSH_SECONDS = 20


class Extractors:
    def __init__(
        self,
        settings: CompilerSettings,
        database: Database,
        workers: Workers,
        pages: Pages,
        http: HttpClient,
    ) -> None:
        self._settings, self._workers = settings, workers
        self._shelf, self._leases = Shelf(database), Leases(database)
        self._rebuilder = Rebuilder(
            settings, self._shelf, workers, Consultant(settings, database, workers, http)
        )
        self._patience = Patience()
        self._suggestions = RecentSuggestions()
        self.catalogue = Catalogue(database, self._shelf, self._leases, workers, pages)

    async def diagnose(self) -> list[Finding]:
        model = self._settings.model
        detail = f"{model} may write rules" if model else f"none, and none is needed. {NO_MODEL}"
        return [Finding(name="model", ok=True, detail=detail)]

    async def teach(self, context: Context, request: TeachRequest) -> Extractor:
        return await self.catalogue.teach(context, request)

    async def all(self, context: Context) -> list[Extractor]:
        return await self.catalogue.all(context)

    async def stamp(self, context: Context, site: str, schema: Schema) -> Hashable:
        """Changes whenever answers for this site and schema may."""
        heads = await self._shelf.heads(context.account, site, schema)
        return (heads.own.id, heads.own.version, heads.lent) if heads.own else heads.lent

    async def answer(self, context: Context, source: Source, question: Question) -> Answer:
        schema, site = question.schema, site_of(source)
        assert schema
        verdict = classify(source)
        if verdict.kind not in ("ok", "js_shell"):
            raise refusals.not_a_page(verdict)
        stored, heads = await self._shelf.find(context.account, site, schema)
        job = Job(context, source, question, schema, verdict, stored, heads)
        glance = await self._glance(job)
        if not self._is_worth_a_review(job, glance):
            return await self._as_it_stands(job, glance)
        async with self._leases.held(context.account, stored.key) as job.lease:
            job.stored, job.heads = await self._shelf.find(context.account, site, schema)
            if job.stored is not stored and (job.stored.version or stored.version):
                glance = await self._glance(job)
            is_follower = job.stored.version not in (0, stored.version)
            if self._is_worth_a_review(job, glance):
                answer = await self._reviewed(job, glance)
            else:
                answer = await self._as_it_stands(job, glance)
        answer.coalesced = is_follower and answer.tier == "compiled"
        return answer

    def _is_worth_a_review(self, job: Job, glance: work.Glance) -> bool:
        if glance.result and not glance.open_fields:
            return False
        doubt = self._doubt(job, glance)
        is_due = self._patience.is_due(doubt, job.source)
        if not is_due:
            self._patience.note_unsettled(doubt, job.source)
        return is_due

    async def _reviewed(self, job: Job, glance: work.Glance) -> Answer:
        """A review that finds nothing is remembered, unless the model could not be reached."""
        doubt = self._doubt(job, glance)
        try:
            answer = await self._rebuilder.review(job)
        except CannotExtract:
            if not job.warnings:
                self._patience.note_unsettled(doubt, job.source)
            raise
        finally:
            self._suggestions.put(job.stored, job.source, job.suggestions)
        if glance.result and answer.reusable:
            self._patience.note_unsettled(doubt, job.source)
        return answer

    async def _glance(self, job: Job) -> work.Glance:
        layouts = job.stored.layouts
        is_foreign = job.question.reading.has_selectors or any(
            one.variant.written for one in layouts
        )
        run = self._workers.apart if is_foreign else self._workers.on_page
        may_ask = self._rebuilder.model.may_ask(job)
        return await run(
            job.context, work.glance, job.source, job.question, layouts, job.heads.lent, may_ask
        )

    def _doubt(self, job: Job, glance: work.Glance) -> Hashable:
        """Names what a review might settle: pages that share it are not all reviewed."""
        stored, body = job.stored, job.source.body.lower()
        names = glance.open_fields or job.schema.leaves
        clues = tuple(
            min(
                sum(
                    body.count(clue.encode())
                    for clue in query_of(name, job.schema.leaves[name]).clues
                ),
                3,
            )
            for name in names
            if name in job.schema.leaves
        )
        state = (
            stored.account,
            stored.key,
            stored.version and (stored.id, stored.version),
            job.heads.lent,
        )
        page = template_of(job.source.url), glance.skeleton, clues
        return state, page, job.schema, job.question.compiler, glance.open_fields

    async def _as_it_stands(self, job: Job, glance: work.Glance) -> Answer:
        if glance.result is None or glance.reading is None:
            job.suggestions = self._suggestions.get(job.stored, job.source)
            raise refusal(job)
        if job.verdict.kind == "js_shell" and not glance.result.data:
            raise refusals.not_a_page(job.verdict)
        stored = job.stored
        layout = stored.layouts[glance.position]
        memory, sample = layout.memory, glance.result.sample
        memory.uses += 1
        count = len(memory.samples)
        # The first few pages are written at once, and later ones now and then.
        is_news = sample is not None and memory.remember(sample)
        if len(memory.samples) > count or (
            is_news and time.monotonic() > stored.flushed_at + _FLUSH_SECONDS
        ):
            await self._shelf.flush(stored)
        return answer_of(job, layout, glance.result, glance.reading)
