import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tamis.cli.jobs import map as site
from tamis.cli.jobs.follow import Plan, follow
from tamis.cli.options import ScrapeFlags, given, with_scrape_flags
from tamis.cli.output import note, show
from tamis.cli.url_lists import gather_urls
from tamis.client.connection import Exchange
from tamis.contract.errors import InvalidRequest

Output = Annotated[
    Path | None,
    Option("--output", "-o", help="A .jsonl file, a .csv file, or a folder for Markdown files."),
]
OutputKind = Annotated[
    str | None, Option("--as", metavar="jsonl|csv|markdown", help="If the name does not say.")
]
WebhookUrl = Annotated[str | None, Option("--webhook", metavar="URL", help="A URL to notify.")]
Detach = Annotated[bool, Option("--detach", help="Print the job's id, and leave it to the server.")]
Targets = Annotated[list[str], Argument(metavar="FILE|URL|-...")]


@with_scrape_flags
def crawl(
    url: site.StartUrl,
    flags: ScrapeFlags,
    output: Output = None,
    kind: OutputKind = None,
    limit: Annotated[int | None, Option(help="The most results; 100.")] = None,
    max_depth: Annotated[int | None, Option(help="The most links from the start; 5.")] = None,
    paginate: Annotated[bool, Option("--paginate", help="Follow only next-page links.")] = False,
    include: site.Include = None,
    exclude: site.Exclude = None,
    include_regex: site.IncludeRegex = None,
    exclude_regex: site.ExcludeRegex = None,
    subdomains: site.Subdomains = False,
    ignore_query: site.IgnoreQuery = False,
    sitemap: site.Sitemap = None,
    webhook: WebhookUrl = None,
    detach: Detach = False,
) -> None:
    """Scrape a site's pages, into JSON Lines, CSV or a folder of Markdown."""
    scope = given(
        url=url,
        paginate=paginate,
        includePaths=include,
        excludePaths=exclude,
        includeRegex=include_regex,
        excludeRegex=exclude_regex,
        includeSubdomains=subdomains,
        ignoreQuery=ignore_query,
        sitemap=sitemap,
    )
    plan = Plan(allow_local=flags.allow_local, origin=json.dumps(scope))
    plan.aim(output, kind)
    body = scope | given(limit=limit, maxDepth=max_depth, scrape=flags.options(url))
    _start("/v1/crawls", body, plan, flags, webhook, detach)


@with_scrape_flags
def batch(
    targets: Targets,
    flags: ScrapeFlags,
    output: Output = None,
    kind: OutputKind = None,
    webhook: WebhookUrl = None,
    detach: Detach = False,
) -> None:
    """Scrape a list of URLs: one a line, or a CSV with a `url` column."""
    wanted = gather_urls(targets)
    plan = Plan(allow_local=flags.allow_local)
    plan.aim(output, kind)
    if output and output.resolve() in [Path(target).resolve() for target in targets]:
        raise InvalidRequest("The output would overwrite the list of URLs. Name another file.")
    plan.inputs = wanted.columns if plan.kind == "csv" else []
    body = {"urls": wanted.urls, "scrape": flags.options(wanted.urls[0])}
    _start("/v1/batches", body, plan, flags, webhook, detach)


def _start(
    path: str,
    body: dict[str, Any],
    plan: Plan,
    flags: ScrapeFlags,
    webhook: str | None,
    detach: bool,
) -> None:
    if plan.kind == "markdown":
        body["scrape"] = {"maxAgeMs": 0} | body["scrape"] | {"formats": ["markdown", "links"]}
    if webhook:
        body["webhook"] = {"url": webhook}
    with flags.connect() as connection:
        if detach and (connection.endpoint.private or plan.output):
            raise InvalidRequest("--detach needs a running `tamis serve`, and takes no --output.")
        job = connection.send(Exchange("POST", path, body))
        if secret := job.get("webhookSecret"):
            note(f"The webhook is signed with {secret}")
        if detach:
            show(job["id"])
        else:
            note(f"Started {job['id']}.")
            follow(connection, job["id"], plan)
