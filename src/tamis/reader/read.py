"""A page in, the formats that were asked for out."""

from dataclasses import dataclass, field
from typing import Any

from turbohtml import SelectorSyntaxError, parse
from turbohtml.clean import sanitize

from tamis.contract.errors import InvalidRequest, UnsupportedContent
from tamis.contract.scrape import Format
from tamis.page.document import Page
from tamis.page.source import Source
from tamis.page.text import is_hidden, visible_text


@dataclass(frozen=True, slots=True)
class ReadOptions:
    formats: frozenset[Format] = frozenset({"markdown"})
    only_main_content: bool = True
    include_selectors: tuple[str, ...] = ()
    exclude_selectors: tuple[str, ...] = ()

    @property
    def has_selectors(self) -> bool:
        return bool(self.include_selectors or self.exclude_selectors)

    def check(self) -> None:
        """Refuse a broken selector before any work."""
        for selector in self.include_selectors + self.exclude_selectors:
            try:
                parse("").select_one(selector)
            except SelectorSyntaxError as fault:
                raise InvalidRequest(f"{selector!r} is not a CSS selector: {fault}") from None


@dataclass(slots=True)
class Reading:
    formats: dict[str, Any] = field(default_factory=dict)  # by `ScrapeReply`'s field names
    metadata: dict[str, Any] = field(default_factory=dict)  # by `Metadata`'s field names
    warnings: list[str] = field(default_factory=list)


def read_source(source: Source, options: ReadOptions) -> Reading:
    return read(Page(source), options)


def read(page: Page, options: ReadOptions) -> Reading:
    """This may change the page's tree, so it comes after extraction."""
    if not page.source.is_html:
        raise UnsupportedContent(f"Tamis cannot read {page.source.media_type or 'this file'}.")
    tree, wanted = page.tree, options.formats
    title = tree.select_one("title")
    reading = Reading(metadata={"title": title and visible_text(title), "language": page.language})
    formats = reading.formats
    if "rawHtml" in wanted:
        formats["raw_html"] = page.source.text()
    if "structured" in wanted:
        formats["structured"] = {"jsonLd": tree.json_ld(), "openGraph": dict(tree.opengraph())}
    if "links" in wanted:
        formats["links"] = _addresses(page, "a", "href")
    if "images" in wanted:
        formats["images"] = _addresses(page, "img", "src")
    if wanted & {"markdown", "text", "html"}:
        if page.base_url:
            tree.resolve_links(page.base_url)
        for element in [element for element in tree.iter_elements() if is_hidden(element)]:
            element.extract()
        if options.exclude_selectors:
            tree.remove(",".join(options.exclude_selectors))
        if options.include_selectors:
            tree.prune(",".join(options.include_selectors))
        elif options.only_main_content:
            tree.remove("nav, aside, body > header, body > footer")
        if "markdown" in wanted:
            formats["markdown"] = tree.to_markdown()
        if "text" in wanted:
            formats["text"] = tree.to_text()
        if "html" in wanted:
            formats["html"] = sanitize((tree.select_one("body") or tree).inner_html)
    return reading


def _addresses(page: Page, tag: str, attribute: str) -> list[str]:
    found = page.tree.select(f"{tag}[{attribute}]")
    urls = (page.absolute(element.attr(attribute) or "") for element in found)
    return list(dict.fromkeys(url for url in urls if url.startswith(("http://", "https://"))))
