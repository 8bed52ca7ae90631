"""`/v1/extractors`."""

from datetime import datetime
from typing import Any

from pydantic import Field

from tamis.contract.base import Reply, Request
from tamis.contract.scrape import Fields, PageInput, ScrapeOptions


class ExamplePage(PageInput):
    data: dict[str, Any] | list[dict[str, Any]] | None = Field(
        None, description="The right values, as the page prints them. Null: the page lacks it."
    )


class TeachRequest(Request):
    fields: Fields
    is_list: bool = Field(False, alias="list")
    pages: list[ExamplePage] = Field(min_length=1, max_length=50)
    scrape: ScrapeOptions = Field(default_factory=lambda: ScrapeOptions.of())


class Variant(Reply):
    source: str
    spec: dict[str, Any]


class Extractor(Reply):
    id: str
    site: str
    fields: dict[str, Any]
    is_list: bool = Field(alias="list")
    version: int
    variants: list[Variant]
    updated_at: datetime
    warnings: list[str] = []


class ExtractorList(Reply):
    extractors: list[Extractor]
