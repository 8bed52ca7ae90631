"""A batch of saved pages. Nothing is fetched, so it is no job: the pages are sent one by one."""

from collections.abc import Iterable

import typer

from tamis.cli.jobs.follow import FAILURES_SHOWN, Plan
from tamis.cli.jobs.saved import SavedPage
from tamis.cli.jobs.sinks import Json
from tamis.cli.output import note
from tamis.client.connection import Connection, Exchange
from tamis.contract.errors import CreditsRequired, Forbidden, TamisError, Unauthorized, Unavailable


def read_saved(
    connection: Connection, pages: Iterable[SavedPage], options: Json, plan: Plan
) -> None:
    from tamis.contract.scrape import ScrapeRequest

    ScrapeRequest.checked({"html": "", **options})  # a bad option would fail every page
    sink, summary = plan.sink(), None
    read = failed = 0
    try:
        for page in pages:
            result = _result(connection, page, options)
            sink.add(result)
            if "error" not in result:
                read += 1
            elif (failed := failed + 1) <= FAILURES_SHOWN:
                note(f"failed: {result['url']}: {result['error']['message']}")
        summary = {"kind": "batch", "stopReason": "finished", "warnings": []}
    finally:
        sink.close(summary)
    counts = f"{read} saved pages read, {failed} failed."
    note(counts if read or failed else "The archive holds no page: no HTML, PDF or Markdown.")
    if not read:
        raise typer.Exit(1)


def _result(connection: Connection, page: SavedPage, options: Json) -> Json:
    try:
        if page.failure:
            raise page.failure
        reply: Json = connection.send(Exchange("POST", "/v1/scrape", page.request | options))
    except (Unavailable, Unauthorized, Forbidden, CreditsRequired):
        raise
    except TamisError as failure:
        return {"url": page.url, "file": page.file, "error": failure.to_json()}
    reply["meta"]["fetchedAt"] = page.fetched_at
    return reply | {"url": reply["url"] or page.url, "file": page.file}
