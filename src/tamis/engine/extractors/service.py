"""Answers a question about a page with the account's extractor for its site.

1. Run the stored variants. If one passes its health check, that is all.
2. Otherwise take the extractor's lease, and run them again: another request may just have compiled.
3. Review the page: adopt it, heal, or compile. Ask the model for what is left, if it may be asked.
"""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field

from tamis.compiler.meaning import meaning_of
from tamis.compiler.variant import Layout, Outcome, Result
from tamis.context import Context
from tamis.contract.doctor import Finding
from tamis.contract.errors import (
    CannotExtract,
    CreditsRequired,
    Forbidden,
    ModelFailed,
    Unavailable,
)
from tamis.contract.extractors import Extractor, TeachRequest
from tamis.contract.scrape import ExtractorUsed
from tamis.engine.answer import Answer, Question
from tamis.engine.extractors import refusals, work
from tamis.engine.extractors.catalogue import Catalogue
from tamis.engine.extractors.consult import DAY_SECONDS, Advice, Consultant
from tamis.engine.extractors.leases import Leases
from tamis.engine.extractors.patience import Patience
from tamis.engine.extractors.shelf import Heads, Shelf, Stored
from tamis.engine.pages import Pages, site_of
from tamis.engine.workers import Workers
from tamis.extract.schema import Schema
from tamis.extract.skeleton import template_of
from tamis.extract.spec import Spec
from tamis.fetch.classify import Verdict, classify
from tamis.net.http import HttpClient
from tamis.page.source import Source
from tamis.reader.read import Reading
from tamis.settings.compiler import CompilerSettings
from tamis.store.database import Database

_FLUSH_SECONDS = 20
_NO_MODEL = "Set TAMIS_MODEL and TAMIS_MODEL_URL to an OpenAI-compatible endpoint."


@dataclass
class _Job:
    context: Context
    source: Source
    question: Question
    schema: Schema
    verdict: Verdict
    stored: Stored
    heads: Heads
    warnings: list[str] = field(default_factory=list)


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
        self._consultant = Consultant(settings, database, workers, http)
        self._patience = Patience()
        self.catalogue = Catalogue(database, self._shelf, self._leases, workers, pages)

    async def diagnose(self) -> list[Finding]:
        model = self._settings.model
        detail = f"{model} may write rules" if model else f"none, and none is needed. {_NO_MODEL}"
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
        job = _Job(context, source, question, schema, verdict, stored, heads)
        glance = await self._glance(job)
        if not self._is_worth_a_review(job, glance):
            return await self._as_it_stands(job, glance)
        async with self._leases.held(context.account, stored.key):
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

    def _is_worth_a_review(self, job: _Job, glance: work.Glance) -> bool:
        if glance.result and not glance.open_fields:
            return False
        doubt = self._doubt(job, glance)
        is_due = self._patience.is_due(doubt, job.source)
        if not is_due:
            self._patience.note_unsettled(doubt, job.source)
        return is_due

    async def _reviewed(self, job: _Job, glance: work.Glance) -> Answer:
        """A review that finds nothing is remembered, unless the model could not be reached."""
        doubt = self._doubt(job, glance)
        try:
            answer = await self._review(job)
        except CannotExtract:
            if not job.warnings:
                self._patience.note_unsettled(doubt, job.source)
            raise
        if glance.result and answer.reusable:
            self._patience.note_unsettled(doubt, job.source)
        return answer

    async def _glance(self, job: _Job) -> work.Glance:
        layouts = job.stored.layouts
        is_foreign = job.question.reading.has_selectors or any(
            one.variant.written for one in layouts
        )
        run = self._workers.apart if is_foreign else self._workers.on_page
        return await run(
            job.context, work.glance, job.source, job.question, layouts, job.heads.lent
        )

    def _doubt(self, job: _Job, glance: work.Glance) -> Hashable:
        """Names what a review might settle: pages that share it are not all reviewed."""
        stored, body = job.stored, job.source.body.lower()
        names = glance.open_fields or job.schema.leaves
        clues = tuple(
            min(
                sum(
                    body.count(clue.encode())
                    for clue in meaning_of(name, job.schema.leaves[name]).clues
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

    async def _as_it_stands(self, job: _Job, glance: work.Glance) -> Answer:
        if glance.result is None or glance.reading is None:
            raise self._refusal(job)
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
        return _answer(job, layout, glance.result, glance.reading)

    def _refusal(self, job: _Job, note: str | None = None) -> CannotExtract:
        if job.verdict.kind == "js_shell":
            return refusals.not_a_page(job.verdict)
        note = " ".join(filter(None, [*job.warnings, note]))
        return refusals.not_found(job.source, job.schema, bool(job.stored.version), note)

    async def _look(self, job: _Job, asked: Spec | None = None) -> tuple[Outcome, Reading, int]:
        lenders = await self._shelf.lenders(job.heads)
        return await self._workers.apart(
            job.context,
            work.look_closely,
            job.source,
            job.question,
            job.stored.layouts,
            lenders,
            asked,
        )

    async def _review(self, job: _Job) -> Answer:
        job.context.progress("compile")
        outcome, reading, skeleton = await self._look(job)
        if job.verdict.kind == "js_shell" and not _is_complete(outcome, job.schema):
            raise self._refusal(job)
        if outcome.change == "healed":
            self._check_heal_budget(job, outcome.family)
        advice = Advice()
        if wanted := self._for_the_model(job, outcome):
            outcome, advice = await self._with_model(job, outcome, wanted, skeleton)
        if advice.reading is not None:
            warning = (
                "No rule could be verified. This is the model's own reading, and may be wrong."
            )
            return Answer(
                reading,
                "model",
                advice.reading,
                warnings=[warning],
                tokens=advice.tokens,
                grounded=False,
                stamp=_stamp(job),
            )
        if outcome.used is None or outcome.result is None:
            raise self._refusal(job, advice.note)
        outcome.used.memory.lent = job.heads.lent
        if outcome.change == "healed" and outcome.family:
            job.stored.heals[outcome.family] = [*_recent(job.stored, outcome.family), time.time()]
        job.stored = await self._shelf.save(job.stored, outcome.layouts, outcome.change)
        answer = _answer(job, outcome.used, outcome.result, reading)
        answer.warnings += [advice.note] if advice.note else []
        answer.tier = "compiled" if outcome.change == "adopted" else "compile"
        answer.tokens, answer.healed = advice.tokens, outcome.change == "healed"
        return answer

    def _check_heal_budget(self, job: _Job, family: str | None) -> None:
        limit, recent = self._settings.heals_per_day, _recent(job.stored, family or "")
        if family and len(recent) >= limit:
            wait = recent[-limit] + DAY_SECONDS - time.time() if limit else None
            raise refusals.heal_limit(job.source, job.schema, limit, wait)

    def _for_the_model(self, job: _Job, outcome: Outcome) -> list[str]:
        compiler, variant = job.question.compiler, outcome.used.variant if outcome.used else None
        if compiler == "free" or (compiler == "auto" and not self._settings.model):
            return []
        is_first = (
            compiler == "model" and outcome.change == "compiled" and variant and not variant.taught
        )
        if variant is None or outcome.result is None or (is_first and not job.stored.version):
            wanted = list(job.schema.leaves) if compiler == "model" or not outcome.is_stray else []
        else:
            wanted = [name for name in outcome.result.unresolved if name not in variant.barred]
        if wanted and not self._settings.model:
            raise Unavailable(f"compiler 'model' needs a model. {_NO_MODEL}")
        return wanted

    async def _with_model(
        self, job: _Job, outcome: Outcome, wanted: list[str], skeleton: int
    ) -> tuple[Outcome, Advice]:
        insists = job.question.compiler == "model"
        is_whole = len(wanted) == len(job.schema.leaves)
        if outcome.used is None:
            self._check_heal_budget(job, outcome.family)
        calls, note = await self._consultant.allowance(job.stored, skeleton)
        advice = Advice(note=note)
        try:
            if calls:
                job.context.progress("model")
                async with job.context.meter.reserve("model") as charge:
                    advice = await self._consultant.consult(
                        job.context,
                        job.source,
                        job.stored,
                        job.schema,
                        wanted,
                        skeleton,
                        calls,
                        insists and is_whole,
                    )
                    if advice.spec:
                        outcome = (await self._look(job, advice.spec))[0]
                    is_used = (
                        outcome.used
                        and advice.spec
                        and advice.spec.fields.keys() & outcome.used.variant.spec.fields.keys()
                    )
                    charge.earned = bool(is_used) or advice.reading is not None
        except (ModelFailed, CreditsRequired, Forbidden) as failure:
            if insists:
                raise
            job.warnings.append(f"The model was not used: {failure.message}")
        if insists and is_whole and advice.spec is None:
            outcome = Outcome("refused", job.stored.layouts)
        return outcome, advice


def _recent(stored: Stored, family: str) -> list[float]:
    return [at for at in stored.heals.get(family, ()) if at > time.time() - DAY_SECONDS]


def _is_complete(outcome: Outcome, schema: Schema) -> bool:
    """A shell has a title of its own; it counts only if its data holds the whole record."""
    result = outcome.result
    if result is None or result.unresolved or not result.data:
        return False
    is_generic = all(meaning_of(name, leaf).is_generic for name, leaf in schema.leaves.items())
    return schema.is_list or (
        None not in result.data.values() and (outcome.change == "adopted" or not is_generic)
    )


def _stamp(job: _Job) -> Hashable:
    stored = job.stored
    return (stored.id, stored.version, job.heads.lent) if stored.version else job.heads.lent


def _answer(job: _Job, layout: Layout, result: Result, reading: Reading) -> Answer:
    stored = job.stored
    position = next((at for at, one in enumerate(stored.layouts) if one is layout), 0)
    used = ExtractorUsed(
        id=stored.id, version=stored.version, variant=position, source=layout.variant.source
    )
    warnings = result.warnings + job.warnings
    if result.unresolved:
        line = refusals.teach_line(job.source, job.schema, result.unresolved)
        warnings.append(
            f"No rule could be trusted for {', '.join(result.unresolved)}. To settle it: {line}"
        )
    return Answer(
        reading,
        "compiled",
        result.data,
        result.provenance,
        used,
        result.unresolved,
        warnings,
        empty=result.data == [],
        stamp=_stamp(job),
        reusable=not job.warnings,
    )
