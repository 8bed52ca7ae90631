"""Asks the model for what the free proposers left: ask, verify, hand back what happened, retry."""

import asyncio
import time
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from tamis.compiler.llm import prompt
from tamis.context import Context
from tamis.contract.errors import ModelFailed
from tamis.engine.extractors import work
from tamis.engine.extractors.endpoint import Conversation
from tamis.engine.extractors.shelf import Stored
from tamis.engine.workers import Workers
from tamis.extract.schema import Schema
from tamis.extract.spec import Spec
from tamis.net.http import HttpClient
from tamis.page.source import Source
from tamis.settings.compiler import CompilerSettings
from tamis.store.database import Database
from tamis.store.tables.extractors import consultations

DAY_SECONDS = 24 * 3600
_ROUNDS = 4


@dataclass
class Advice:
    spec: Spec | None = None  # verified
    reading: Any = None  # not verified
    tokens: int = 0
    note: str | None = None  # why the model was not asked


class Consultant:
    def __init__(
        self, settings: CompilerSettings, database: Database, workers: Workers, http: HttpClient
    ) -> None:
        self._settings, self._database = settings, database
        self._workers, self._http = workers, http

    async def allowance(self, stored: Stored, skeleton: int) -> tuple[int, str | None]:
        """The calls that may be made now, and if none, why."""
        query = select(consultations).filter_by(account_id=stored.account, key=stored.key)
        recent = query.where(consultations.c.at > time.time() - DAY_SECONDS)
        rows = await self._database.read(lambda c: c.execute(recent).all())
        if any(row.failed and row.skeleton == str(skeleton) for row in rows):
            return 0, "The model has already failed on this layout today, and was not asked again."
        left = self._settings.model_calls_per_day - sum(row.calls for row in rows)
        if left <= 0:
            return (
                0,
                "This extractor's model calls for today are spent (TAMIS_MODEL_CALLS_PER_DAY).",
            )
        return left, None

    async def consult(
        self,
        context: Context,
        source: Source,
        stored: Stored,
        schema: Schema,
        wanted: list[str],
        skeleton: int,
        calls: int,
        insists: bool,
    ) -> Advice:
        """If the caller `insists`, the model has all the time, and its own reading will do."""
        talk, advice = Conversation(self._settings, self._http, calls), Advice()
        # Otherwise there must be time left to answer with what was found for free.
        seconds = None if insists else min(0.75 * context.remaining, 600)
        is_finished = False
        try:
            async with asyncio.timeout(seconds):
                last = await self._rules(context, talk, source, schema, wanted, advice)
                if insists and advice.spec is None:
                    advice.reading = await self._reading(context, talk, source, schema, last)
            is_finished = True
        except (TimeoutError, ModelFailed) as failure:
            if advice.spec is None and isinstance(failure, ModelFailed):
                raise
            if advice.spec is None:
                raise ModelFailed("The model did not answer in time. Raise timeoutMs.") from None
        finally:
            is_short = advice.spec is None or len(advice.spec.fields) < len(wanted)
            if talk.answered:
                await asyncio.shield(
                    self._record(stored, skeleton, talk.answered, is_finished and is_short)
                )
        advice.tokens = talk.tokens
        return advice

    async def _rules(
        self,
        context: Context,
        talk: Conversation,
        source: Source,
        schema: Schema,
        wanted: list[str],
        advice: Advice,
    ) -> str:
        leaves = {name: schema.leaves[name] for name in wanted}
        page = await self._workers.apart(
            context, work.condensed, source, self._settings.model_page_tokens, False
        )
        opening = [
            {"role": "system", "content": prompt.RULES},
            {"role": "user", "content": prompt.question(page, leaves, schema.is_list)},
        ]
        messages, said = opening, list[str]()
        while len(said) < _ROUNDS and talk.left > bool(said):
            text = await talk.ask(messages, prompt.rules_format(leaves))
            if said.count(text) > 1:
                break
            said.append(text)
            checked = await self._workers.apart(
                context, work.check_proposal, source, schema, wanted, text
            )
            if checked.spec:
                kept = (
                    advice.spec.fields
                    if advice.spec and advice.spec.root == checked.spec.root
                    else {}
                )
                advice.spec = replace(checked.spec, fields=checked.spec.fields | kept)
            faults = {
                n: f
                for n, f in checked.faults.items()
                if not advice.spec or n not in advice.spec.fields
            }
            if not faults:
                break
            correction = {"role": "user", "content": prompt.feedback(faults)}
            messages = [*opening, {"role": "assistant", "content": text[:4000]}, correction]
        return said[-1]

    async def _reading(
        self, context: Context, talk: Conversation, source: Source, schema: Schema, last: str
    ) -> Any:
        """A record's values have been said already; a list's have not."""
        apart = self._workers.apart
        if not schema.is_list and (
            data := await apart(context, work.models_reading, source, schema, last)
        ):
            return data
        if not talk.left:
            return None
        page = await apart(context, work.condensed, source, self._settings.model_page_tokens, True)
        messages = [
            {"role": "system", "content": prompt.READING},
            {"role": "user", "content": prompt.reading_question(page, schema)},
        ]
        text = await talk.ask(messages, prompt.reading_format(schema))
        return await apart(context, work.models_reading, source, schema, text)

    async def _record(self, stored: Stored, skeleton: int, calls: int, failed: bool) -> None:
        def write(connection: Connection) -> None:
            now, mine = time.time(), {"account_id": stored.account}
            connection.execute(
                delete(consultations)
                .filter_by(**mine)
                .where(consultations.c.at < now - DAY_SECONDS)
            )
            row = {
                "key": stored.key,
                "at": now,
                "skeleton": str(skeleton),
                "calls": calls,
                "failed": failed,
            }
            connection.execute(insert(consultations).values(mine | row))

        await self._database.write(write)
