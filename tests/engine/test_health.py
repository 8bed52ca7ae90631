"""An extractor's health, counted from real runs."""

import pytest

from support.console import product
from support.jobs import finish, start
from support.service import Service
from tamis import Tamis

FIELDS = {"title": "string", "price": "number"}
ABOUT = "<!doctype html><title>About</title><table><tr><td>We are a small firm in Wales.</table>"


@pytest.fixture(scope="module")
def tamis(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("health") / "home") as service:
        yield service


def teach(tamis, site):
    site["/p/0"] = product("Kettle", "47.82")
    pages = [{"url": f"{site.url}/p/0", "data": {"title": "Kettle", "price": 47.82}}]
    return tamis.post("/v1/extractors", fields=FIELDS, pages=pages).json()["id"]


def health(tamis, extractor):
    with Tamis(tamis.url) as client:
        return client.extractor_health(extractor)


def test_it_follows_the_runs_and_outlives_a_restart(serve, site, store):
    tamis = serve(**store)
    extractor = teach(tamis, site)
    assert health(tamis, extractor).status == "unused"
    tamis.scrape(f"{site.url}/p/0", fields=FIELDS)
    tamis.scrape(f"{site.url}/gone", fields=FIELDS)
    assert health(tamis, extractor).status == "healthy"
    for n in (1, 2, 3):
        site[f"/p/{n}"] = ABOUT
        tamis.scrape(f"{site.url}/p/{n}", fields=FIELDS, requireData=n < 3)
    tamis.process.terminate()
    tamis.process.wait()
    found = health(tamis.restart(), extractor)
    assert (found.status, found.recent_pages, found.recent_failures) == ("failing", 4, 3)
    assert [(f.name, f.filled, f.total) for f in found.fields] == [("title", 1, 4), ("price", 1, 4)]
    assert [(day.pages, day.failed) for day in found.days] == [(4, 3)]
    assert [f.url for f in found.failures] == [f"{site.url}/p/{n}" for n in (3, 2, 1)]
    assert tamis.http.get("/v1/extractors").json()["health"][extractor]["status"] == "failing"
    teach(tamis, site)
    assert health(tamis, extractor).status == "unused"
    assert tamis.http.delete(f"/v1/extractors/{extractor}").status_code == 204


def test_a_field_that_is_always_null_is_failing(tamis, site):
    extractor = teach(tamis, site)
    for n in (1, 2, 3):
        site[f"/p/{n}"] = product(f"Pot {n}", "").replace("£", "")
        assert tamis.scrape(f"{site.url}/p/{n}", fields=FIELDS)["data"]["price"] is None
    found = health(tamis, extractor)
    assert (found.status, found.lacking_fields) == ("failing", ["price"])


def test_a_page_of_another_kind_fails_in_a_batch_and_not_in_a_crawl(tamis, site):
    extractor = teach(tamis, site)
    site["/"], site["/about"] = ABOUT + '<a href="/p/0">a</a><a href="/about">b</a>', ABOUT
    finish(tamis, start(tamis, "/v1/crawls", url=f"{site.url}/", scrape={"fields": FIELDS}))
    assert (health(tamis, extractor).status, health(tamis, extractor).failures) == ("healthy", [])
    urls = [f"{site.url}/about"]
    finish(tamis, start(tamis, "/v1/batches", urls=urls, scrape={"fields": FIELDS}))
    assert [failure.url for failure in health(tamis, extractor).failures] == urls


def test_a_page_with_credentials_leaves_only_counts(tamis, site):
    extractor = teach(tamis, site)
    site["/order-77"] = ABOUT
    tamis.scrape(f"{site.url}/order-77", fields=FIELDS, cookies={"session": "1"})
    found = health(tamis, extractor)
    assert found.recent_failures == 1 and "order-77" not in found.model_dump_json()
