"""The page work of extracting: functions from plain data to plain data, for `Workers` to run.

The compiler is imported only by those that need it, so a server that just runs rules stays small.
"""

import html
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tamis.compiler.lifecycle.check import passing
from tamis.compiler.variant import Layout, Outcome, Result, SiblingExtractor, TaughtPage
from tamis.engine.answer import Question
from tamis.extract.locate import Locator
from tamis.extract.schema import Schema
from tamis.extract.skeleton import skeleton_of
from tamis.extract.spec import Spec
from tamis.page.document import Page
from tamis.page.source import Source
from tamis.reader.read import Reading, ReadOptions, read, read_source

if TYPE_CHECKING:
    from tamis.compiler.index.page import PageIndex
    from tamis.compiler.llm.proposal import Checked
    from tamis.engine.extractors.kept_page import KeptPage
    from tamis.engine.extractors.taught_pages import Teaching


@dataclass
class Glance:
    """What the stored rules made of a page. With no result, none passed."""

    skeleton: int = 0
    position: int = 0
    result: Result | None = None
    reading: Reading | None = None
    open_fields: tuple[str, ...] = ()


def as_html(source: Source) -> Source:
    """A PDF or a text is extracted from as it reads; JSON, as the data of a blank page."""
    if source.kind == "json":
        markup = source.text().replace("<", "\\u003c")
        markup = f'<script type="application/json">{markup}</script>'
    elif source.kind in ("text", "pdf"):
        reading = read_source(source, ReadOptions(frozenset({"text"}), False))
        lines = "".join(
            f"<p>{html.escape(line)}</p>" for line in reading.formats["text"].splitlines()
        )
        markup = f"<title>{html.escape(reading.metadata.get('title') or '')}</title>{lines}"
    elif source.kind == "xml":
        markup = source.text()
    else:
        markup = read_source(source, ReadOptions(frozenset({"html"}), False)).formats["html"]
    return replace(
        source, body=markup.encode(errors="replace"), content_type="text/html; charset=utf-8"
    )


def _pages(source: Source) -> tuple[Page, Page]:
    """The page to extract from, and the one to read: the same, unless it is not HTML."""
    page = Page(source)
    return page if source.is_html else Page(as_html(source)), page


def glance(source: Source, question: Question, layouts: list[Layout], lent: str) -> Glance:
    assert question.schema
    page, original = _pages(source)
    run = passing(Locator(page), layouts, question.schema, lent)
    if run is None:
        return Glance(skeleton_of(page.tree))
    position = next(at for at, layout in enumerate(layouts) if layout is run.layout)
    result, open_fields = run.result(), tuple(run.open_fields)
    return Glance(0, position, result, read(original, question.reading), open_fields)


def compile_page(
    source: Source,
    question: Question,
    layouts: list[Layout],
    lenders: list[SiblingExtractor],
    asked: Spec | None,
) -> tuple[Outcome, Reading, int]:
    from tamis.compiler.index.page import PageIndex
    from tamis.compiler.lifecycle.review import review
    from tamis.compiler.lifecycle.siblings import borrowed
    from tamis.compiler.scoring.scorer import Scorer

    assert question.schema
    page, original = _pages(source)
    lent = borrowed(lenders, question.schema)
    outcome = review(Scorer(PageIndex(page)), question.schema, layouts, lent, asked)
    skeleton = skeleton_of(page.tree)
    return outcome, read(original, question.reading), skeleton


def learn(
    schema: Schema, new: list[TaughtPage], old: list["KeptPage"], layouts: list[Layout]
) -> "Teaching":
    from tamis.compiler.rules.list_examples import flatten
    from tamis.engine.extractors.taught_pages import teach_again

    for lesson in new:
        lesson.source = _pages(lesson.source)[0].source
        lesson.rows = [flatten(row, schema.fields) for row in lesson.rows]
    return teach_again(schema, new, old, layouts)


def _index(source: Source) -> "PageIndex":
    from tamis.compiler.index.page import PageIndex

    return PageIndex(_pages(source)[0])


def condensed(source: Source, tokens: int, every_record: bool) -> str:
    from tamis.compiler.llm.condense import condense

    return condense(_index(source).elements, tokens, every_record)


def check_proposal(source: Source, schema: Schema, wanted: list[str], text: str) -> "Checked":
    from tamis.compiler.llm.proposal import check
    from tamis.compiler.scoring.scorer import Scorer

    return check(Scorer(_index(source)), schema, wanted, text)


def models_reading(source: Source, schema: Schema, text: str) -> Any:
    """None if it says nothing."""
    from tamis.compiler.llm.proposal import conformed, json_in

    said, index = json_in(text), _index(source)
    if isinstance(said, dict) and "data" in said:
        said = said["data"] if isinstance(said["data"], dict | list) else said
    rows = [
        conformed(index, schema.fields, row) for row in (said if isinstance(said, list) else [said])
    ]
    rows = [row for row in rows if any(value is not None for value in row.values())]
    return (rows if schema.is_list else rows[0]) if rows else None
