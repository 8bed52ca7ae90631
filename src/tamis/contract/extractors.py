"""`/v1/extractors`."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, model_validator

from tamis.contract.base import Reply, Request
from tamis.contract.scrape import Fields, PageInput, ScrapeOptions

Origin = Literal["examples", "structure", "model", "memory", "manual"]


class ExamplePage(PageInput):
    data: dict[str, Any] | list[dict[str, Any]] | None = Field(
        None, description="The right values, as the page prints them. Null: the page lacks it."
    )
    selectors: dict[str, Any] | list[dict[str, Any]] | None = Field(
        None,
        description="In the shape of `data`: for any value, CSS for the element that shows it.",
    )


class TeachRequest(Request):
    fields: Fields
    is_list: bool = Field(False, alias="list")
    pages: list[ExamplePage] = Field(min_length=1, max_length=50)
    scrape: ScrapeOptions = Field(default_factory=lambda: ScrapeOptions.of())


class WrittenVariant(Request):
    spec: dict[str, Any]
    source: Origin = "manual"


class PutRequest(Request):
    """An extractor as `GET` gave it, or `{"spec": …}`, or just the spec."""

    variants: list[WrittenVariant] = Field(min_length=1, max_length=64)
    site: str | None = Field(None, min_length=1, max_length=2000)
    fields: Fields | None = None
    is_list: bool | None = Field(None, alias="list")

    @model_validator(mode="before")
    @classmethod
    def _as_variants(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        body = {
            k: v for k, v in given.items() if k not in ("id", "version", "updatedAt", "warnings")
        }
        if "spec" in body:
            spec = body.pop("spec")
            return body | {"variants": [{"spec": spec}]}
        if "variants" in body:
            return body
        about = {key: body.pop(key) for key in ("site", "list") if key in body}
        return about | {"variants": [{"spec": body}]}


class RollbackRequest(Request):
    version: int | None = Field(None, ge=1, le=2**31 - 1, description="By default, the one before.")


class Variant(Reply):
    source: Origin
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


class Version(Reply):
    version: int
    reason: str
    created_at: datetime
    variants: list[Variant]


class VersionList(Reply):
    versions: list[Version]
