"""`/v1/watches`."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tamis.contract.alerts import NotifyUrls
from tamis.contract.base import Failure, Reply, Request, omitted
from tamis.contract.jobs import Webhook
from tamis.contract.scrape import ScrapeOptions

MAX_WATCH_URLS = 10_000

Secret = Literal["credentials", "webhook", "notify"]


class Condition(Request):
    """Holds for a change of `field` whose new value passes every test that is given."""

    field: str = Field(min_length=1)
    below: float | None = None
    above: float | None = None
    equals: str | bool | float | None = None
    changed_by_percent: float | None = Field(None, gt=0)


Conditions = Annotated[
    list[Condition],
    Field(max_length=50, description="Alert only if one of these holds. One may stand alone."),
    BeforeValidator(
        lambda given: [given] if isinstance(given, dict) else given,
        json_schema_input_type=list[Condition] | Condition,
    ),
]


class Schedule(Request):
    every: str | None = Field(None, max_length=40, description="Such as `15m`; by default `1h`.")
    cron: str | None = Field(None, max_length=200)
    timezone: str | None = Field(None, max_length=100, description="For `cron`; by default UTC.")

    @model_validator(mode="after")
    def _is_one_schedule(self) -> Self:
        if self.every is not None and self.cron is not None:
            raise ValueError("give 'every' or 'cron', not both")
        return self


class WatchRequest(Schedule):
    url: str | None = None
    urls: list[str] | None = Field(None, min_length=1, max_length=MAX_WATCH_URLS)
    scrape: ScrapeOptions = Field(default_factory=lambda: ScrapeOptions.of())
    key: str | None = Field(None, description="The field that identifies a list's records.")
    when: Conditions = []
    webhook: Webhook | None = None
    notify: NotifyUrls = Field([], repr=False)

    @model_validator(mode="after")
    def _names_its_pages(self) -> Self:
        if (self.url is None) == (self.urls is None):
            raise ValueError("give either 'url' or 'urls'")
        return self


class WatchPatch(Schedule):
    """What is left out stays as it is."""

    paused: bool | None = None
    cookies: dict[str, str] | None = None
    headers: dict[str, str] | None = None
    scrape: ScrapeOptions | None = Field(None, description="Only the options that are to change.")
    when: Conditions | None = None
    webhook: Webhook | None = Field(None, description="Null removes it.")
    notify: NotifyUrls | None = Field(None, description="Replaces the list.", repr=False)


class WatchReading(Reply):
    at: datetime
    url: str
    changed: bool
    data: Any = omitted()
    markdown: str | None = omitted()  # kept for the first reading and for each change
    error: Failure | None = omitted()


class Watch(Reply):
    id: str
    url: str = Field(description="The URL, or the first of them.")
    url_count: int
    failing: int = Field(description="How many of its URLs keep failing.")
    every: str | None
    cron: str | None
    timezone: str | None
    key: str | None
    when: list[dict[str, Any]]
    scrape: dict[str, Any] = Field(description="Less its headers, cookies, login and actions.")
    has_webhook: bool
    notify_targets: list[str] = Field([], description="A label for each of `notify`.")
    lost_secrets: list[Secret] = Field([], description="Under a lost key: give them again.")
    paused: bool
    created_at: datetime
    last_run_at: datetime | None
    next_run_at: datetime | None
    webhook_secret: str | None = omitted()
    first_reading: WatchReading | None = omitted()  # of the first URL, when the watch is made


class WatchList(Reply):
    watches: list[Watch]


class Change(Reply):
    at: datetime
    url: str
    diff: list[dict[str, Any]] | str = Field(description="For Markdown, a unified diff.")


class ChangeList(Reply):
    changes: list[Change] = Field(description="The newest first.")
    next_cursor: str | None


class FailedCheck(Reply):
    url: str
    error: Failure


class WatchRun(Reply):
    changed: bool
    change: Change | None = Field(description="The first of `changes`.")
    changes: list[Change]
    failures: list[FailedCheck]


class ReadingList(Reply):
    readings: list[WatchReading] = Field(description="The newest first.")
    next_cursor: str | None
