"""One question about one page, on its way through the extractor, and its answer."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from tamis.compiler.variant import Layout, Result
from tamis.context import Context
from tamis.contract.advice import joined
from tamis.contract.errors import (
    CannotExtract,
)
from tamis.contract.scrape import ExtractorUsed
from tamis.engine.answer import Answer, Question
from tamis.engine.extractors import refusals
from tamis.engine.extractors.leases import Lease
from tamis.engine.extractors.pending import pending
from tamis.engine.extractors.shelf import Heads, Stored
from tamis.engine.extractors.suggestions import Suggestions, suggestions_of
from tamis.engine.extractors.teach_line import teach_advice
from tamis.extract.schema import Schema
from tamis.fetch.classify import Verdict
from tamis.page.source import Source
from tamis.reader.read import Reading


@dataclass
class Job:
    context: Context
    source: Source
    question: Question
    schema: Schema
    verdict: Verdict
    stored: Stored
    heads: Heads
    warnings: list[str] = field(default_factory=list)
    suggestions: Suggestions = field(default_factory=dict)  # for a refusal
    lease: Lease = field(init=False)  # set for a review


def stamp_of(job: Job) -> Hashable:
    stored = job.stored
    return (stored.id, stored.version, job.heads.lent) if stored.version else job.heads.lent


def answer_of(job: Job, layout: Layout, result: Result, reading: Reading) -> Answer:
    stored = job.stored
    position = next((at for at, one in enumerate(stored.layouts) if one is layout), 0)
    used = ExtractorUsed(
        id=stored.id, version=stored.version, variant=position, source=layout.variant.source
    )
    warnings = result.warnings + job.warnings
    suggestions = suggestions_of(result.suggestions)
    if result.unresolved:
        cause = f"No rule could be trusted for {', '.join(result.unresolved)}."
        warnings.append(
            teach_advice(
                cause, "unresolved", job.source, job.schema, result.unresolved, suggestions
            )
        )
    return Answer(
        reading,
        "compiled",
        result.data,
        result.provenance,
        used,
        layout.variant.spec,
        result.unresolved,
        warnings,
        suggestions,
        empty=result.data == [],
        has_doubts=bool(pending(layout, job.schema)),
        stamp=stamp_of(job),
        reusable=not job.warnings,
    )


def refusal(job: Job, note: str | None = None) -> CannotExtract:
    if job.verdict.kind == "js_shell":
        return refusals.not_a_page(job.verdict)
    note = joined(*job.warnings, note)
    return refusals.not_found(
        job.source, job.schema, bool(job.stored.version), job.suggestions, note
    )
