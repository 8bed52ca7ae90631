"""What is asked of the fetcher, and what it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tamis.contract.scrape import ScrapeOptions
from tamis.net.urls import Url
from tamis.page.source import Source


@dataclass(frozen=True, slots=True)
class FetchRequest:
    url: Url
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Mapping[str, str] = field(default_factory=dict, repr=False)
    country: str | None = None

    @classmethod
    def of(cls, url: Url, options: ScrapeOptions) -> "FetchRequest":
        return cls(url, options.headers, options.cookies, options.country)

    @property
    def is_personal(self) -> bool:
        """What comes back is for this caller alone: never cached, never shared."""
        return bool(self.headers or self.cookies)

    @property
    def identity(self) -> str:
        """Two impersonal requests with the same identity get the same page."""
        return f"{self.url.href} {self.country}"


@dataclass(frozen=True, slots=True)
class Fetched:
    """Apart from the body, this is JSON, which the cache stores."""

    final_url: str
    status: int
    headers: dict[str, str]
    body: bytes = field(repr=False)
    fetched_at: float
    egress: str = "direct/http"
    browser: str | None = None

    @property
    def source(self) -> Source:
        return Source(self.body, self.headers.get("content-type", ""), self.final_url)
