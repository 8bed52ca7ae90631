"""Asks the model for a page's values: once, and once more if some are not on the page."""

import asyncio
import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from tamis.compiler.variant import Outcome
from tamis.contract.advice import advised
from tamis.contract.errors import ModelFailed
from tamis.engine.extractors import model_prompt, work
from tamis.engine.extractors.advice import Advice
from tamis.engine.extractors.endpoint import Conversation, Endpoint, Message, Overflow
from tamis.engine.extractors.job import Job
from tamis.engine.workers import Workers
from tamis.net.http import HttpClient
from tamis.settings.compiler import CompilerSettings
from tamis.store.database import Database
from tamis.store.tables.extractors import consultations

DAY_SECONDS = 24 * 3600
_BYTES_A_TOKEN = 3
_LEAST_PAGE_TOKENS = 300


@dataclass(frozen=True)
class Inquiry:
    job: Job
    outcome: Outcome  # of the free review
    wanted: list[str]
    skeleton: int
    may_read: bool  # if nothing verifies, the model's own reading will do

    @property
    def layout(self) -> list[str]:
        """The names by which this page's layout is known."""
        used = self.outcome.used
        return [str(self.skeleton), *([used.variant.id] if used else [])]


class Consultant:
    def __init__(
        self, settings: CompilerSettings, database: Database, workers: Workers, http: HttpClient
    ) -> None:
        self._settings, self._database = settings, database
        self._workers, self._endpoint = workers, Endpoint(settings, http)

    async def allowance(self, inquiry: Inquiry) -> tuple[int, str | None]:
        """The calls that may be made now, and if none, why."""
        job = inquiry.job
        query = select(consultations).filter_by(account_id=job.stored.account, key=job.stored.key)
        recent = query.where(consultations.c.at > time.time() - DAY_SECONDS)
        rows = await self._database.read(lambda c: c.execute(recent).all())
        if any(row.failed and set(row.skeleton.split()) & set(inquiry.layout) for row in rows):
            return 0, "The model has already failed on this layout today, and was not asked again."
        # A crawl meets many pages of other kinds, which must not use up the calls.
        if rows and inquiry.outcome.is_stray and job.question.compiler == "auto":
            return 0, None
        left = self._settings.model_calls_per_day - sum(row.calls for row in rows)
        spent = "This extractor's model calls for today are spent (TAMIS_MODEL_CALLS_PER_DAY)."
        return (left, None) if left > 0 else (0, spent)

    async def consult(self, inquiry: Inquiry, calls: int) -> Advice:
        """Only answers that settle too little bar the layout. The endpoint's failures do not."""
        job, talk = inquiry.job, self._endpoint.converse(calls)
        # Under `auto`, there must be time left to answer with what was found for free.
        is_auto = job.question.compiler == "auto"
        advice, is_short = Advice(inquiry.outcome), False
        try:
            async with asyncio.timeout(min(0.75 * job.context.remaining, 600) if is_auto else None):
                shown, messages, reply = await self._open(inquiry, talk)
                advice = await self._advised(inquiry, advice, reply, shown)
                if (advice.unfound or not advice.is_understood) and talk.left:
                    messages = model_prompt.corrected(messages, advice.unfound)
                    reply = await self._ask(inquiry, talk, messages)
                    advice = await self._advised(inquiry, advice, reply, shown)
                if inquiry.may_read and not advice.right:
                    advice.reading = await self._reading(inquiry, talk, reply)
            is_settled = {*advice.right, *advice.lacked}.issuperset(inquiry.wanted)
            is_short = not is_settled or (inquiry.may_read and not advice.right)
        except (TimeoutError, ModelFailed) as failure:
            if not advice.right and isinstance(failure, ModelFailed):
                raise
            if not advice.right:
                raise ModelFailed(
                    advised("The model did not answer in time.", "more_time")
                ) from None
        finally:
            job.context.meter.tokens += talk.tokens
            if talk.answered:
                await asyncio.shield(self._record(inquiry, talk.answered, is_short))
        advice.tokens = talk.tokens
        return advice

    async def _open(
        self, inquiry: Inquiry, talk: Conversation, every_record: bool = False
    ) -> tuple[str, list[Message], str]:
        """The page as shown, the messages and the reply. A page that does not fit is halved."""
        job, tokens = inquiry.job, self._endpoint.page_tokens
        while True:
            shown = await self._workers.apart(
                job.context,
                work.page_for_model,
                job.source,
                job.schema,
                inquiry.outcome.used,
                tokens * _BYTES_A_TOKEN,
            )
            messages = model_prompt.opening(
                shown, job.schema.leaves, job.schema.is_list, every_record
            )
            try:
                reply = await self._ask(inquiry, talk, messages)
            except Overflow:
                tokens = min(tokens, len(shown.encode(errors="replace")) // _BYTES_A_TOKEN) // 2
                if tokens < _LEAST_PAGE_TOKENS or not talk.left:
                    raise
            else:
                self._endpoint.page_tokens = min(self._endpoint.page_tokens, tokens)
                return shown, messages, reply

    async def _ask(self, inquiry: Inquiry, talk: Conversation, messages: list[Message]) -> str:
        schema = inquiry.job.schema
        return await talk.ask(messages, model_prompt.answer_format(schema.leaves, schema.is_list))

    async def _advised(self, inquiry: Inquiry, advice: Advice, reply: str, shown: str) -> Advice:
        job = inquiry.job
        wanted = [name for name in inquiry.wanted if name not in (*advice.right, *advice.lacked)]
        return await self._workers.apart(
            job.context, work.advised, job.source, job.schema, advice, wanted, reply, shown
        )

    async def _reading(self, inquiry: Inquiry, talk: Conversation, reply: str) -> object:
        """A record's values have been said already; most of a list's have not."""
        job = inquiry.job
        if job.schema.is_list:
            reply = (await self._open(inquiry, talk, every_record=True))[2] if talk.left else ""
        return await self._workers.apart(
            job.context, work.models_reading, job.source, job.schema, reply
        )

    async def _record(self, inquiry: Inquiry, calls: int, failed: bool) -> None:
        stored = inquiry.job.stored

        def write(connection: Connection) -> None:
            now, mine = time.time(), {"account_id": stored.account}
            old = delete(consultations).where(consultations.c.at < now - DAY_SECONDS)
            connection.execute(old.filter_by(**mine))
            row = insert(consultations).values(key=stored.key, at=now, **mine)
            layout = " ".join(inquiry.layout)
            connection.execute(row.values(skeleton=layout, calls=calls, failed=failed))

        await self._database.write(write)
