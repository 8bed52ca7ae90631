"""Adopts, heals or compiles for a page that no variant passed; asks the model for the rest."""

import time
from contextlib import AsyncExitStack

from tamis.compiler.features.query import query_of
from tamis.compiler.variant import Outcome
from tamis.engine.answer import Answer
from tamis.engine.extractors import refusals, work
from tamis.engine.extractors.advice import Advice
from tamis.engine.extractors.consult import DAY_SECONDS, Consultant
from tamis.engine.extractors.job import Job, answer_of, refusal, stamp_of
from tamis.engine.extractors.model_step import ModelStep
from tamis.engine.extractors.shelf import Shelf, Stored
from tamis.engine.extractors.suggestions import suggestions_of
from tamis.engine.workers import Workers
from tamis.extract.schema import Schema
from tamis.reader.read import Reading
from tamis.settings.compiler import CompilerSettings


class Rebuilder:
    def __init__(
        self, settings: CompilerSettings, shelf: Shelf, workers: Workers, consultant: Consultant
    ) -> None:
        self._settings, self._shelf = settings, shelf
        self._workers, self.model = workers, ModelStep(settings, consultant)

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
        advice = Advice(outcome)
        if wanted := self.model.wanted(job, outcome):
            if outcome.used is None and self.model.may_ask(job):
                self._check_heal_budget(job, outcome.family)
            advice = await self.model.advise(job, outcome, wanted, skeleton, charges)
            outcome = advice.outcome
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

    async def _look(self, job: Job) -> tuple[Outcome, Reading, int]:
        lenders = await self._shelf.lenders(job.heads)
        return await self._workers.apart(
            job.context, work.compile_page, job.source, job.question, job.stored.layouts, lenders
        )

    def _check_heal_budget(self, job: Job, family: str | None) -> None:
        limit, recent = self._settings.heals_per_day, _recent(job.stored, family or "")
        if family and len(recent) >= limit:
            wait = recent[-limit] + DAY_SECONDS - time.time() if limit else None
            raise refusals.heal_limit(job.source, job.schema, limit, wait)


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
