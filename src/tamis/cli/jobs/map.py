from typing import Annotated

from typer import Argument, Option

from tamis.cli.options import AllowLocal, AsJson, Texts, given
from tamis.cli.output import show, show_json, warn
from tamis.client.connection import Connection, Exchange

StartUrl = Annotated[str, Argument(metavar="URL")]
Include = Annotated[Texts, Option("--include-path", metavar="GLOB", help="Such as '/docs/*'.")]
Exclude = Annotated[Texts, Option("--exclude-path", metavar="GLOB", help="Paths to leave out.")]
IncludeRegex = Annotated[Texts, Option(metavar="REGEX", help="Searched for in the path.")]
ExcludeRegex = Annotated[Texts, Option(metavar="REGEX", help="Paths to leave out.")]
Subdomains = Annotated[bool, Option("--include-subdomains", help="Subdomains count as the site.")]
IgnoreQuery = Annotated[bool, Option("--ignore-query", help="A query makes no new page.")]
Sitemap = Annotated[str | None, Option(metavar="include|skip|only", help="How to use sitemaps.")]


def map(
    url: StartUrl,
    limit: Annotated[int | None, Option(help="The most URLs; 5000.")] = None,
    search: Annotated[str | None, Option(help="Put the best matches first.")] = None,
    include: Include = None,
    exclude: Exclude = None,
    include_regex: IncludeRegex = None,
    exclude_regex: ExcludeRegex = None,
    subdomains: Subdomains = False,
    ignore_query: IgnoreQuery = False,
    sitemap: Sitemap = None,
    timeout_ms: Annotated[int | None, Option(help="The deadline; 60000.")] = None,
    allow_local: AllowLocal = False,
    json: AsJson = False,
) -> None:
    """Print a site's URLs, one a line."""
    body = given(
        url=url,
        limit=limit,
        search=search,
        includePaths=include,
        excludePaths=exclude,
        includeRegex=include_regex,
        excludeRegex=exclude_regex,
        includeSubdomains=subdomains,
        ignoreQuery=ignore_query,
        sitemap=sitemap,
        timeoutMs=timeout_ms,
    )
    with Connection(allow_local=allow_local) as connection:
        reply = connection.send(Exchange("POST", "/v1/map", body))
    if json:
        show_json(reply)
    elif reply["links"]:
        show("\n".join(link["url"] for link in reply["links"]))
    warn(reply["warnings"])
