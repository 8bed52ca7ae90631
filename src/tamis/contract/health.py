"""How an extractor has done on real pages."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from tamis.contract.base import Reply
from tamis.contract.extractors import ExtractorList

HealthStatus = Literal["unused", "healthy", "degraded", "failing"]


class HealthSummary(Reply):
    """Of the last 20 pages since it was taught, written or rolled back."""

    status: HealthStatus
    recent_pages: int
    recent_failures: int = Field(description="Of those, the pages that gave no data.")
    lacking_fields: list[str] = Field(description="Unresolved, or empty on most or the latest.")
    last_run_at: datetime | None


class FieldFill(Reply):
    name: str
    filled: int
    total: int = Field(description="Records. A page that failed counts as one.")


class HealthDay(Reply):
    day: date = Field(description="In UTC.")
    pages: int
    failed: int
    fields: list[FieldFill]


class FailedRun(Reply):
    at: datetime
    url: str | None = Field(description="Null if the page was given, or needed credentials.")
    code: Literal["cannot_extract", "heal_limit", "unresolved", "empty"]
    fields: list[str] = Field(description="Those that had no value.")


class ExtractorHealth(HealthSummary):
    fields: list[FieldFill] = Field(description="The sums of `days`.")
    days: list[HealthDay] = Field(description="Of the last 30, those with runs; the oldest first.")
    failures: list[FailedRun] = Field(description="The last 10 of each code, the newest first.")


class ExtractorsWithHealth(ExtractorList):
    health: dict[str, HealthSummary] = Field(description="By each extractor's id.")
