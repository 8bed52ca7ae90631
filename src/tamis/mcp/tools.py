"""The tools. Their arguments and results are those of the HTTP API."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from tamis.contract.base import Request
from tamis.contract.extractors import Extractor, TeachRequest
from tamis.contract.jobs import BatchRequest, CrawlRequest, Job, JobResults, MapReply, MapRequest
from tamis.contract.scrape import ScrapeReply, ScrapeRequest
from tamis.contract.search import SearchReply, SearchRequest
from tamis.contract.watches import Watch, WatchRequest


class Paging(Request):
    max_chars: int = Field(20_000, ge=100, le=500_000, description="The most content to return.")
    cursor: str | None = Field(
        None,
        pattern=r"^[0-9a-f]{0,32}(\.[0-9]{1,12}){0,40}$",
        description="The last reply's `nextCursor`, with the other arguments as they were.",
    )


class JobName(Request):
    id: str = Field(min_length=1)


class JobPage(JobName):
    limit: int = Field(20, ge=1, le=1000)


@dataclass(frozen=True)
class Tool:
    name: str
    method: str
    path: str
    takes: type[Request]
    gives: type[BaseModel]
    description: str
    read_only: bool = False
    is_paged: bool = False

    def input_schema(self) -> dict[str, Any]:
        schema = _terse(self.takes.model_json_schema())
        if self.is_paged:
            schema["properties"] |= _terse(Paging.model_json_schema())["properties"]
        return dict(schema)

    def output_schema(self) -> dict[str, Any]:
        # A part of a long reply may lack any field.
        schema = _terse(self.gives.model_json_schema(mode="serialization"), "required")
        schema["properties"]["notice"] = {"type": "string", "description": "What to do next."}
        if self.is_paged:
            schema["properties"]["nextCursor"] = {"type": ["string", "null"]}
        return dict(schema)


def _terse(node: Any, *unwanted: str) -> Any:
    """Less pydantic's titles: every word of a schema takes room in the agent's context."""
    if isinstance(node, list):
        return [_terse(item, *unwanted) for item in node]
    if not isinstance(node, dict):
        return node
    if "required" not in unwanted and node.get("anyOf", [])[1:] == [{"type": "null"}]:
        # An argument that may be left out need not say that it may be null.
        node = node["anyOf"][0] | {k: v for k, v in node.items() if k not in ("anyOf", "default")}
    return {
        key: _terse(value, *unwanted)
        for key, value in node.items()
        if isinstance(value, dict) or key not in ("title", *unwanted)
    }


TOOLS = [
    Tool(
        "scrape", "POST", "/v1/scrape", ScrapeRequest, ScrapeReply,
        "Read a web page or PDF as Markdown, or in the other `formats`. Give its `url`. "
        "`linkTargets`: false makes it shorter.",
        read_only=True, is_paged=True,
    ),
    Tool(
        "extract", "POST", "/v1/scrape", ScrapeRequest, ScrapeReply,
        "Get typed data from a page without reading it. Give `url` and `fields`, such as "
        '{"title": "string", "price": "number"}; set `list` for many records. Cheaper than '
        "`scrape`, and every value is taken from the page. A null field is absent or unresolved.",
        read_only=True, is_paged=True,
    ),
    Tool(
        "teach", "POST", "/v1/extractors", TeachRequest, Extractor,
        "Give the right values for one page, as it prints them, so that `extract` finds those "
        'fields on every page of the site: `fields`, and `pages`: [{"url", "data": {…}}]. '
        "For a list, `data` holds two of its records.",
    ),
    Tool(
        "map", "POST", "/v1/map", MapRequest, MapReply,
        "List a site's URLs. `search` puts the best matches first.",
        read_only=True, is_paged=True,
    ),
    Tool(
        "crawl", "POST", "/v1/crawls", CrawlRequest, Job,
        "Start scraping a site's pages, following links from `url`. Then call `job_results`. "
        "For a catalogue: `paginate`, `scrape`: {fields, list}, and `detail`: {fields} for each "
        "item's own page.",
    ),
    Tool(
        "batch", "POST", "/v1/batches", BatchRequest, Job,
        "Start scraping a list of URLs. Then call `job_results`.",
    ),
    Tool(
        "job_status", "GET", "/v1/jobs/{id}", JobName, Job,
        "A job's progress, and how often each field was filled.",
        read_only=True,
    ),
    Tool(
        "job_results", "GET", "/v1/jobs/{id}/results", JobPage, JobResults,
        "The pages that a crawl or a batch has read so far. Repeat until `nextCursor` is null.",
        read_only=True, is_paged=True,
    ),
    Tool(
        "job_cancel", "POST", "/v1/jobs/{id}/cancel", JobName, Job,
        "Stop a crawl or a batch. Its results are kept.",
    ),
    Tool(
        "job_retry", "POST", "/v1/jobs/{id}/retry", JobName, Job,
        "Try a job's retryable failures again.",
    ),
    Tool(
        "search", "POST", "/v1/search", SearchRequest, SearchReply,
        "Search the web. With `scrape`: {}, each result's page is read too.",
        read_only=True, is_paged=True,
    ),
    Tool(
        "watch", "POST", "/v1/watches", WatchRequest, Watch,
        "Check a page on a schedule, record its changes, and call a webhook when it changes.",
    ),
]  # fmt: skip
