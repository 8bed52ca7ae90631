"""Firecrawl's options as ours. One that cannot be honoured is refused or warned of, by name."""

import re
from typing import Any
from urllib.parse import unquote

from tamis.contract.errors import InvalidRequest
from tamis.contract.jobs import MAX_JOB_PAGES, BatchRequest, CrawlRequest, MapRequest
from tamis.contract.scrape import ScrapeRequest
from tamis.contract.search import SearchRequest
from tamis.net.urls import parse_url

Json = dict[str, Any]

_LONGEST_MS = 120_000
_FORMATS = ("markdown", "html", "rawHtml", "links", "images", "screenshot")
_PERIODS = {"qdr:d": "day", "qdr:w": "week", "qdr:m": "month", "qdr:y": "year"}
# Values that ask for what Tamis does anyway. The SDK sends most of them with every call.
_AS_IT_IS: dict[str, list[Any]] = {
    "allowExternalLinks": [False],
    "blockAds": [True],
    "deduplicateSimilarURLs": [True],
    "ignoreRobotsTxt": [False],
    "mobile": [False],
    "parsers": [["pdf"], [{"type": "pdf"}]],
    "proxy": ["auto", "basic"],
    "regexOnFullURL": [False],
    "removeBase64Images": [True],
    "skipTlsVerification": [False],
    "sources": [["web"], [{"type": "web"}]],
    "storeInCache": [True],
    "zeroDataRetention": [False],
}


class Options:
    """Whatever has not been taken from it by the end is refused."""

    def __init__(self, given: Any, where: str = "") -> None:
        if not isinstance(given, dict):
            raise InvalidRequest(f"{where.rstrip('.') or 'The body'} must be an object.")
        self._left = {name: value for name, value in given.items() if value is not None}
        self._where = where

    def take(self, name: str, kind: type, default: Any = None) -> Any:
        value = self._left.pop(name, default)
        if value is not None and not isinstance(value, kind):
            raise InvalidRequest(f"{self._where}{name} must be of type {kind.__name__}.")
        return value

    def renamed(self, **names: str) -> Json:
        """Our name for each of theirs."""
        return {ours: self._left.pop(name) for ours, name in names.items() if name in self._left}

    def deadline(self) -> Json:
        timeout = self.take("timeout", int)
        return {} if timeout is None else {"timeoutMs": min(timeout, _LONGEST_MS)}

    def finish(self) -> None:
        for name, value in self._left.items():
            if name not in ("origin", "integration") and value not in _AS_IT_IS.get(name, []):
                raise InvalidRequest(
                    f"Tamis cannot honour {self._where}{name[:80]!a} as it was given. Leave it out."
                )


def scrape_request(body: Any, warnings: list[str]) -> ScrapeRequest:
    given = Options(body)
    return ScrapeRequest.checked(given.renamed(url="url") | _scrape(given, warnings))


def batch_request(body: Any, warnings: list[str]) -> tuple[BatchRequest, bool]:
    """Also whether invalid URLs are to be passed over."""
    given = Options(body)
    lenient = given.take("ignoreInvalidURLs", bool, True)
    return BatchRequest.checked(
        given.renamed(urls="urls") | {"scrape": _scrape(given, warnings)}
    ), lenient


def map_request(body: Any) -> MapRequest:
    given = Options(body)
    ours = {"includeSubdomains": True} | given.deadline()
    ours |= given.renamed(url="url", search="search", limit="limit", sitemap="sitemap")
    ours |= given.renamed(
        includeSubdomains="includeSubdomains", ignoreQuery="ignoreQueryParameters"
    )
    given.finish()
    return MapRequest.checked(ours)


def crawl_request(body: Any, warnings: list[str]) -> CrawlRequest:
    given = Options(body)
    ours: Json = {"limit": 10_000, "maxDepth": MAX_JOB_PAGES}
    ours |= given.renamed(url="url", limit="limit", sitemap="sitemap", maxDepth="maxDiscoveryDepth")
    ours |= given.renamed(includeRegex="includePaths", excludeRegex="excludePaths")
    ours |= given.renamed(includeSubdomains="allowSubdomains", ignoreQuery="ignoreQueryParameters")
    ours["scrape"] = _scrape(
        Options(given.take("scrapeOptions", dict, {}), "scrapeOptions."), warnings
    )
    whole_site = given.take("crawlEntireDomain", bool)
    given.finish()
    request = CrawlRequest.checked(ours)
    # Their crawl keeps below the start URL, folder or not, and their filters only narrow it.
    below = re.sub(r"/([^/]*\.[^/]*)?$", "", unquote(parse_url(request.url).path))
    if below and not whole_site:
        request.exclude_regex.append(f"^(?!{re.escape(below)}(/|$))")
    if not request.include_regex:
        request.include_paths = ["*"]
    return request


def search_request(body: Any, warnings: list[str]) -> SearchRequest:
    given = Options(body)
    ours = {"limit": 5} | given.renamed(query="query", limit="limit") | given.deadline()
    if period := given.take("tbs", str):
        if period not in _PERIODS:
            raise InvalidRequest(f"tbs must be one of {', '.join(_PERIODS)}.")
        ours["timeRange"] = _PERIODS[period]
    ours["categories"] = [_typed(item)[0] for item in given.take("categories", list, [])]
    if (scrape := given.take("scrapeOptions", dict)) is not None:
        ours["scrape"] = _scrape(Options(scrape, "scrapeOptions."), warnings)
    given.finish()
    return SearchRequest.checked(ours)


def _scrape(given: Options, warnings: list[str]) -> Json:
    ours = given.renamed(onlyMainContent="onlyMainContent", maxAgeMs="maxAge", headers="headers")
    ours |= given.renamed(includeSelectors="includeTags", excludeSelectors="excludeTags")
    ours |= given.deadline() | _formats(given.take("formats", list) or ["markdown"], warnings)
    if wait := given.take("waitFor", int):
        ours["waitForMs"] = wait
    if given.take("fastMode", bool):
        ours["render"] = "never"
    ours["actions"] = [_action(action) for action in given.take("actions", list, [])]
    location = Options(given.take("location", dict, {}), "location.")
    ours |= location.renamed(country="country")
    location.finish()
    given.finish()
    return ours


def _typed(item: Any, where: str = "") -> tuple[str, Options]:
    """`"markdown"` and `{"type": "markdown"}` are one thing."""
    options = Options({"type": item} if isinstance(item, str) else item, where)
    return options.take("type", str, ""), options


def _formats(formats: list[Any], warnings: list[str]) -> Json:
    ours: Json = {"formats": []}
    for kind, options in (_typed(item, "formats.") for item in formats):
        if kind == "json":
            ours["fields"] = options.take("schema", dict)
            if not ours["fields"]:
                raise InvalidRequest("The json format needs a schema; a prompt is not enough.")
            if options.take("prompt", str):
                warnings.append("The prompt was not used. Put hints in the schema's descriptions.")
        elif kind in _FORMATS:
            ours["formats"].append(kind)
            if kind == "screenshot" and not options.take("fullPage", bool):
                warnings.append("The screenshot shows the full page.")
        else:
            raise InvalidRequest(f"Tamis has no format {kind[:80]!a}: json, {', '.join(_FORMATS)}.")
        options.finish()
    return ours


def _action(item: Any) -> Json:
    kind, options = _typed(item, "actions.")
    action = {"type": kind} | options.renamed(
        selector="selector", text="text", key="key", ms="milliseconds"
    )
    if kind == "write":
        action |= {"type": "type", "selector": ":focus"}
    if options.take("direction", str, "down") != "down":
        raise InvalidRequest("Tamis scrolls down only.")
    options.finish()
    return action
