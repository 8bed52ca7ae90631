"""Answers a question about a page with the account's extractor for its site."""

import secrets
import time
from collections.abc import Hashable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from tamis.compiler.examples import learn
from tamis.context import Context
from tamis.contract.doctor import Finding
from tamis.contract.errors import CannotExtract, NotFound
from tamis.contract.extractors import Extractor, TeachRequest, Variant
from tamis.contract.scrape import ExtractorUsed
from tamis.engine.answer import Answer, Question
from tamis.engine.pages import Pages, site_of
from tamis.engine.workers import Workers
from tamis.extract.run import run_spec
from tamis.extract.schema import Schema, parse_schema
from tamis.extract.spec import Spec
from tamis.net.http import HttpClient
from tamis.page.document import Page
from tamis.page.source import Source
from tamis.reader.read import ReadOptions, read
from tamis.settings.compiler import CompilerSettings
from tamis.store.database import Database
from tamis.store.tables.extractors import extractors, variants, versions


def _examine(source: Source, spec: Spec, reading: ReadOptions) -> Answer:
    page = Page(source)
    data, provenance = run_spec(page, spec)
    return Answer(read(page, reading), "compiled", data, provenance)


class Extractors:
    def __init__(
        self,
        settings: CompilerSettings,
        database: Database,
        workers: Workers,
        pages: Pages,
        http: HttpClient,
    ) -> None:
        self._database = database
        self._workers = workers
        self._pages = pages

    async def diagnose(self) -> list[Finding]:
        return [Finding(name="compiler", ok=True, detail="from examples")]

    async def stamp(self, context: Context, site: str, schema: Schema) -> Hashable:
        """Changes whenever answers for this site and schema may."""
        found = await self._find(context, site=site, schema_key=schema.key)
        return (found[0].id, found[0].version) if found else None

    async def answer(self, context: Context, source: Source, question: Question) -> Answer:
        assert question.schema
        found = await self._find(context, site=site_of(source), schema_key=question.schema.key)
        if not found:
            raise CannotExtract("No extractor for these fields. Make one with `tamis teach`.")
        extractor = found[0]
        spec = Spec.model_validate(extractor.variants[0].spec)
        answer = await self._workers.on_page(context, _examine, source, spec, question.reading)
        names = [field.name for field in question.schema.fields]
        answer.data = {name: answer.data.get(name) for name in names}
        answer.unresolved = [name for name in names if name not in spec.fields]
        answer.stamp = extractor.id, extractor.version
        answer.extractor = ExtractorUsed(
            id=extractor.id, version=extractor.version, variant=0, source="examples"
        )
        return answer

    async def teach(self, context: Context, request: TeachRequest) -> Extractor:
        schema = parse_schema(request.fields, request.is_list)
        examples = [
            (await self._pages.source(context, page, request.scrape), page.data)
            for page in request.pages
            if isinstance(page.data, dict)
        ]
        spec = await self._workers.apart(context, learn, schema, examples)
        if not spec.fields:
            raise CannotExtract("None of the values is on the page.")
        key = {"account_id": context.account, "site": site_of(examples[0][0])}
        key["schema_key"] = schema.key

        def save(connection: Connection) -> str:
            now = time.time()
            new = self._database.upsert(extractors).values(
                id=secrets.token_hex(8), schema=schema.to_json(), version=1, updated_at=now, **key
            )
            changed = new.on_conflict_do_update(
                index_elements=list(key),
                set_={"version": extractors.c.version + 1, "updated_at": now},
            )
            saved = connection.execute(changed.returning(extractors)).one()
            version = {"extractor_id": saved.id, "version": saved.version}
            connection.execute(insert(versions).values(reason="taught", created_at=now, **version))
            rules = {"position": 0, "source": "examples", "spec": spec.model_dump()}
            connection.execute(insert(variants).values(**rules, **version))
            return str(saved.id)

        return await self.get(context, await self._database.write(save))

    async def all(self, context: Context) -> list[Extractor]:
        return await self._find(context)

    async def get(self, context: Context, extractor_id: str) -> Extractor:
        if found := await self._find(context, id=extractor_id):
            return found[0]
        raise NotFound("No such extractor. `tamis extractors` lists them.")

    async def delete(self, context: Context, extractor_id: str) -> None:
        await self.get(context, extractor_id)
        await self._database.write(
            lambda c: c.execute(delete(extractors).filter_by(id=extractor_id))
        )

    async def _find(self, context: Context, **where: Any) -> list[Extractor]:
        current = (variants.c.extractor_id == extractors.c.id) & (
            variants.c.version == extractors.c.version
        )
        query = (
            select(extractors, variants.c.source, variants.c.spec)
            .where(*(extractors.c[name] == value for name, value in where.items()))
            .where(extractors.c.account_id == context.account)
            .join(variants, current)
        )
        return [
            Extractor(
                id=row.id,
                site=row.site,
                fields=row.schema,
                is_list=row.schema["type"] == "array",
                version=row.version,
                variants=[Variant(source=row.source, spec=row.spec)],
                updated_at=datetime.fromtimestamp(row.updated_at, UTC),
            )
            for row in await self._database.read(lambda c: c.execute(query).all())
        ]
