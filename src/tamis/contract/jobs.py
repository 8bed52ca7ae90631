"""`/v1/map`, `/v1/crawls`, `/v1/batches` and `/v1/jobs`."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from tamis.contract.alerts import NotifyUrls
from tamis.contract.base import Advice, Failure, Reply, Request, omitted
from tamis.contract.scrape import Fields, ScrapeOptions, ScrapeReply, Suggestion

MAX_JOB_PAGES = 100_000

Status = Literal["queued", "running", "completed", "failed", "cancelled"]
StopReason = Literal[
    "finished", "limit", "max_depth", "repeated_page", "time_limit", "size_limit", "cancelled",
    "failed_page", "partial_page", "retryable_pages", "error",
]  # fmt: skip
SitemapUse = Literal["include", "skip", "only"]
Patterns = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=1000)]], Field(max_length=200)
]


class Webhook(Request):
    url: str = Field(min_length=1)


class SiteFilter(Request):
    url: str = Field(min_length=1)
    include_paths: Patterns = Field([], description="Globs such as `/docs/*`; `*` crosses `/`.")
    exclude_paths: Patterns = []
    include_regex: Patterns = Field([], description="Regular expressions, searched in the path.")
    exclude_regex: Patterns = []
    include_subdomains: bool = False
    ignore_query: bool = Field(False, description="URLs that differ in their query are one page.")
    sitemap: SitemapUse = "include"


class MapRequest(SiteFilter):
    limit: int = Field(5000, ge=1, le=MAX_JOB_PAGES)
    search: str | None = Field(None, max_length=512, description="Puts the best matches first.")
    timeout_ms: int = Field(60_000, ge=100, le=120_000)


class Link(Reply):
    url: str
    source: Literal["sitemap", "page"]
    last_modified: str | None = None


class MapReply(Reply):
    links: list[Link]
    warnings: list[str]


class JobOptions(Request):
    scrape: ScrapeOptions = Field(default_factory=lambda: ScrapeOptions.of())
    webhook: Webhook | None = Field(None, description="Called once, when the job ends.")
    notify: NotifyUrls = Field([], repr=False)
    max_concurrency: int | None = Field(None, ge=1, description="The most pages read at once.")
    delay_ms: int = Field(0, ge=0, le=600_000, description="One page at a time, after this pause.")


class Detail(Request):
    fields: Fields = Field(description="What to read on each record's own page.")
    link: str | None = Field(
        None,
        min_length=1,
        max_length=2000,
        description="The list's field that holds the link, or a CSS selector inside a record.",
    )


class CrawlRequest(SiteFilter, JobOptions):
    limit: int = Field(
        100,
        ge=1,
        le=MAX_JOB_PAGES,
        description="Results, failures included. With `paginate` and `detail`, 100,000 by default.",
    )
    max_depth: int = Field(5, ge=0, le=MAX_JOB_PAGES, description="The start URL is depth 0.")
    paginate: bool = Field(False, description="Follow only a list's next-page links.")
    detail: Detail | None = Field(None, description="Gives a result for each record of a list.")

    @model_validator(mode="after")
    def _can_tell_pages_apart(self) -> Self:
        if self.paginate and self.ignore_query:
            raise ValueError("a list's pages often differ only in their query: drop 'ignoreQuery'")
        return self

    @model_validator(mode="after")
    def _has_room_for_a_whole_list(self) -> Self:
        if self.detail and self.paginate and "limit" not in self.model_fields_set:
            self.limit = MAX_JOB_PAGES
        return self


class BatchRequest(JobOptions):
    urls: list[str] = Field(min_length=1, max_length=MAX_JOB_PAGES)


class FieldReport(Reply):
    name: str = Field(description="A nested field is written `a.b`.")
    type: str = Field("string", description="As it was asked for, such as `number` or `date[]`.")
    filled: int
    total: int = Field(description="The records that could have had it.")
    guessed: int = Field(description="Of the filled, those whose rule nobody taught.")
    suggestion: Suggestion | None = Field(None, description="The likeliest value, where it lacks.")
    suggestion_url: str | None = Field(None, description="The page that the suggestion is from.")


class Job(Reply):
    id: str
    kind: Literal["crawl", "batch"]
    status: Status
    url: str = Field(description="The start URL, or a batch's first.")
    total: int = Field(description="The results expected, as far as is known yet.")
    completed: int
    failed: int
    skipped: int = Field(0, description="Pages of another kind than the fields ask for.")
    skipped_urls: list[str] = Field([], description="The first 20 of them.")
    retrying: int = Field(0, description="Pages that failed, and wait to be tried again.")
    retryable: int = Field(0, description="Of the failed, those that `retry` would try again.")
    withheld: int = Field(0, description="Of the failed, those that were refused or gave no data.")
    fields: list[FieldReport] = Field([], description="In the order that they were asked for.")
    credits: float = 0
    stop_reason: StopReason | None
    warnings: list[str]
    advice: list[Advice] | None = omitted()
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime | None
    notify_targets: list[str] = Field([], description="A label for each of `notify`.")
    webhook_secret: str | None = omitted()

    @property
    def is_finished(self) -> bool:
        return self.status not in ("queued", "running")


class JobList(Reply):
    jobs: list[Job]


class PageResult(ScrapeReply):
    inputs: list[int] | None = omitted()  # in a batch: where in `urls` this page was asked for
    position: int | None = omitted()  # with `detail`: sorting by it gives the list's order
    list_url: str | None = omitted()  # with `detail`: the page that listed the record


class PageFailure(Reply):
    url: str
    error: Failure
    data: Any = omitted()  # with `detail`: the list's fields, and null for the others
    provenance: Any = omitted()
    inputs: list[int] | None = omitted()
    position: int | None = omitted()
    list_url: str | None = omitted()


class JobResults(Reply):
    results: list[PageFailure | PageResult]
    next_cursor: str | None = Field(description="Null on a finished job's last page.")


class Attempt(Reply):
    at: datetime
    status: int | None = None
    error: str | None = None


class Delivery(Reply):
    id: str
    target: str | None = Field(None, description="The label of one of `notify`; null: the webhook.")
    state: Literal["pending", "delivered", "abandoned"]
    created_at: datetime
    next_attempt_at: datetime | None
    attempts: list[Attempt]
    body: dict[str, Any]


class DeliveryList(Reply):
    deliveries: list[Delivery]
