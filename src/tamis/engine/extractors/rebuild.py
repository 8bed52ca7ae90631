"""Adopts, heals or compiles for a page that no variant passed; asks the model for the rest."""

import time
from contextlib import AsyncExitStack

from tamis.compiler.features.query import query_of
from tamis.compiler.variant import Outcome
from tamis.contract.errors import (
    CreditsRequired,
    Forbidden,
    ModelFailed,
    Unavailable,
)
from tamis.engine.answer import Answer
from tamis.engine.extractors import refusals, work
from tamis.engine.extractors.consult import DAY_SECONDS, Advice, Consultant
from tamis.engine.extractors.job import Job, answer_of, refusal, stamp_of
from tamis.engine.extractors.shelf import Shelf, Stored
from tamis.engine.extractors.suggestions import suggestions_of
from tamis.engine.workers import Workers
from tamis.extract.schema import Schema
from tamis.extract.spec import Spec
from tamis.reader.read import Reading
from tamis.settings.compiler import CompilerSettings

NO_MODEL = "Set TAMIS_MODEL and TAMIS_MODEL_URL to an OpenAI-compatible endpoint."


class Rebuilder:
    def __init__(
        self, settings: CompilerSettings, shelf: Shelf, workers: Workers, consultant: Consultant
    ) -> None:
        self._settings, self._shelf = settings, shelf
        self._workers, self._consultant = workers, consultant

    async def review(self, job: Job) -> Answer:
        return await job.lease.retrying(lambda: self._attempt(job))

    async def _attempt(self, job: Job) -> Answer:
        job.stored, job.heads = await self._shelf.find(
            job.stored.account, job.stored.site, job.schema
        )
        # The model's price is settled last, so that a compile that was not stored costs nothing.
        async with AsyncExitStack() as charges:
            return await self._review(job, charges)

    async def _review(self, job: Job, charges: AsyncExitStack) -> Answer:
        job.context.progress("compile")
        outcome, reading, skeleton = await self._look(job)
        job.suggestions = suggestions_of(outcome.suggestions)
        if job.verdict.kind == "js_shell" and not _is_complete(outcome, job.schema):
            raise refusal(job)
        if outcome.change == "healed":
            self._check_heal_budget(job, outcome.family)
        advice = Advice()
        if wanted := self._for_the_model(job, outcome):
            outcome, advice = await self._with_model(job, outcome, wanted, skeleton, charges)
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
                stamp=stamp_of(job),
            )
        if outcome.used is None or outcome.result is None:
            raise refusal(job, advice.note)
        outcome.used.memory.lent = job.heads.lent
        if outcome.change == "healed" and outcome.family:
            job.stored.heals[outcome.family] = [*_recent(job.stored, outcome.family), time.time()]
        job.stored = await self._shelf.save(job.lease, job.stored, outcome.layouts, outcome.change)
        answer = answer_of(job, outcome.used, outcome.result, reading)
        answer.warnings += [advice.note] if advice.note else []
        answer.tier = "compiled" if outcome.change == "adopted" and not advice.tokens else "compile"
        answer.tokens, answer.healed = advice.tokens, outcome.change == "healed"
        return answer

    async def _look(self, job: Job, asked: Spec | None = None) -> tuple[Outcome, Reading, int]:
        lenders = await self._shelf.lenders(job.heads)
        return await self._workers.apart(
            job.context,
            work.compile_page,
            job.source,
            job.question,
            job.stored.layouts,
            lenders,
            asked,
        )

    def _check_heal_budget(self, job: Job, family: str | None) -> None:
        limit, recent = self._settings.heals_per_day, _recent(job.stored, family or "")
        if family and len(recent) >= limit:
            wait = recent[-limit] + DAY_SECONDS - time.time() if limit else None
            raise refusals.heal_limit(job.source, job.schema, limit, wait)

    def _for_the_model(self, job: Job, outcome: Outcome) -> list[str]:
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
            raise Unavailable(f"compiler 'model' needs a model. {NO_MODEL}")
        return wanted

    async def _with_model(
        self, job: Job, outcome: Outcome, wanted: list[str], skeleton: int, charges: AsyncExitStack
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
                charge = await charges.enter_async_context(job.context.meter.reserve("model"))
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
                job.context.meter.tokens += advice.tokens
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
            advice.note = advice.note or "The model gave nothing usable; `compiler: free` may do."
        return outcome, advice


def _recent(stored: Stored, family: str) -> list[float]:
    return [at for at in stored.heals.get(family, ()) if at > time.time() - DAY_SECONDS]


def _is_complete(outcome: Outcome, schema: Schema) -> bool:
    """A shell has a title of its own; it counts only if its data holds the whole record."""
    result = outcome.result
    if result is None or result.unresolved or not result.data:
        return False
    is_generic = all(query_of(name, leaf).is_generic for name, leaf in schema.leaves.items())
    return schema.is_list or (
        None not in result.data.values() and (outcome.change == "adopted" or not is_generic)
    )
