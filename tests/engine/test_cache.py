import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from support.service import wait_until
from support.site import Page

HTML = "<title>Kettle</title><h1>Blue kettle</h1><p>It boils <a href='/w'>water</a>.</p>"


def validated(**headers):
    def answer(visit):
        unchanged = visit.headers["If-None-Match"] == '"v1"'
        return Page(
            "" if unchanged else HTML, 304 if unchanged else 200, {"ETag": '"v1"', **headers}
        )

    return answer


def tiers(tamis, url, times=2, **options):
    return [tamis.scrape(url, **options)["meta"]["tier"] for _ in range(times)]


def test_another_format_needs_no_second_fetch(tamis, site):
    site["/"] = HTML
    assert tiers(tamis, site.url) == ["read", "cache"]
    reply = tamis.scrape(site.url + "/#top", formats=["links"])
    assert reply["links"] == [f"{site.url}/w"]
    assert reply["meta"]["egress"] == "none"
    assert "markdown" not in reply
    assert len(site.hits("/")) == 1


@pytest.mark.parametrize(
    ("headers", "second"),
    [
        ({"Cache-Control": "no-store"}, "read"),
        ({"Cache-Control": "No-Cache"}, "conditional"),
        ({"Cache-Control": "max-age=0"}, "conditional"),
        ({"Cache-Control": "max-age=60", "Age": "61"}, "conditional"),
        ({"Expires": "0"}, "conditional"),
        ({"Vary": "*"}, "conditional"),
        ({"Cache-Control": "private, max-age=600"}, "cache"),
    ],
)
def test_the_origin_sets_freshness(tamis, site, headers, second):
    site["/"] = validated(**headers)
    assert tiers(tamis, site.url) == ["read", second]


def test_the_origin_cannot_lengthen_max_age(tamis, site):
    site["/"] = validated(**{"Cache-Control": "max-age=9999"})
    tamis.scrape(site.url)
    time.sleep(0.02)
    reply = tamis.scrape(site.url, maxAgeMs=10)
    assert reply["meta"]["tier"] == "conditional"
    assert "Blue kettle" in reply["markdown"]
    assert reply["metadata"]["status"] == 200


def test_a_changed_page_replaces_its_answers(tamis, site):
    site["/"] = validated()
    tamis.scrape(site.url)
    site["/"] = "<h1>Red kettle</h1>"
    assert "Red kettle" in tamis.scrape(site.url, maxAgeMs=0)["markdown"]
    assert "Red kettle" in tamis.scrape(site.url)["markdown"]


def test_validators_outlive_a_restart(serve, store, site):
    site["/"] = validated()
    tamis = serve(**store)
    tamis.scrape(site.url)
    reply = tamis.restart().scrape(site.url, maxAgeMs=0)
    assert reply["meta"]["tier"] == "conditional"
    assert "Blue kettle" in reply["markdown"]


@pytest.mark.parametrize("secret", [{"cookies": {"id": "7"}}, {"headers": {"Cookie": "id=7"}}])
def test_personal_pages_are_never_cached(tamis, site, secret):
    site["/"] = lambda visit: f"<p>Hello, {visit.headers['Cookie'] or 'stranger'}</p>"
    assert tiers(tamis, site.url, **secret) == ["read", "read"]
    assert "stranger" in tamis.scrape(site.url)["markdown"]
    assert "id=7" in tamis.scrape(site.url, **secret)["markdown"]


def test_concurrent_misses_share_a_fetch_but_not_a_deadline(tamis, site):
    release = Event()
    site["/"] = lambda _: release.wait(60) and HTML
    with ThreadPoolExecutor() as pool:
        hasty = pool.submit(tamis.scrape, site.url, timeoutMs=3000)
        wait_until(lambda: site.hits("/"))
        text = pool.submit(tamis.scrape, site.url, formats=["text"])
        links = pool.submit(tamis.scrape, site.url, formats=["links"])
        assert hasty.result()["error"]["code"] == "timeout"
        release.set()
    assert "Blue kettle" in text.result()["text"]
    assert links.result()["meta"]["coalesced"]
    assert len(site.hits("/")) == 1


def test_a_changed_extractor_outdates_its_answers(tamis, site):
    site["/"] = "<h1>Blue kettle</h1><h2>Steel, 1.7 litres</h2>"
    for value in ("Blue kettle", "Steel, 1.7 litres"):
        pages = [{"url": site.url, "data": {"name": value}}]
        assert tamis.post("/v1/extractors", fields=["name"], pages=pages).status_code == 201
        for _ in range(2):
            assert tamis.scrape(site.url, fields=["name"])["data"] == {"name": value}
    assert len(site.hits("/")) == 1
