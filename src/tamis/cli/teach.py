from typing import Annotated

from typer import Argument

from tamis.cli.inputs import named_type, page_input
from tamis.cli.options import AsJson, ScrapeFlags, with_scrape_flags
from tamis.cli.output import show, show_json, warn
from tamis.cli.scrape import SavedFrom, Target
from tamis.client.connection import Exchange


@with_scrape_flags
def teach(
    target: Target,
    values: Annotated[list[str], Argument(metavar="NAME[:TYPE]=VALUE...")],
    flags: ScrapeFlags,
    url: SavedFrom = None,
    json: AsJson = False,
) -> None:
    """Make an extractor from the right values for one page."""
    page = page_input(target, url)
    given = [(*named_type(text.partition("=")[0]), text.partition("=")[2]) for text in values]
    body = {
        "fields": {name: kind for name, kind, _ in given},
        "pages": [page | {"data": {name: value for name, _, value in given}}],
        "scrape": flags.options(page.get("url")),
    }
    with flags.connect() as connection:
        extractor = connection.send(Exchange("POST", "/v1/extractors", body))
    warn(extractor["warnings"])
    if json:
        show_json(extractor)
    else:
        show(extractor["id"])
