"""How far a caller's cookies go."""

import pytest

from support.browsers import browser_settings, shell
from support.fetchers import get
from support.jobs import crawl
from support.site import redirect
from support.tls import Authority
from tamis.contract.errors import InvalidRequest
from tamis.contract.scrape import ScrapeOptions
from tamis.fetch.messages import Rendering
from tamis.jobs.owners import check_one_origin
from tamis.net.urls import parse_url, shares_cookies

GIVEN = {"cookies": {"id": "7"}, "headers": {"X-Key": "secret"}}


def echo(visit):
    return f"<p>{visit.headers['Cookie']} {visit.headers['X-Key']}</p>"


@pytest.mark.parametrize(
    ("given_for", "url", "is_shared"),
    [
        ("http://example.com", "https://example.com", True),
        ("http://example.com", "https://www.example.com", True),
        ("https://www.example.com", "https://example.com", True),
        ("http://example.com:8080", "https://example.com:8443", True),
        ("https://example.com", "http://example.com", False),
        ("https://example.com", "http://www.example.com", False),
        ("https://example.com", "https://example.com:8443", False),
        ("https://example.com", "https://blog.example.com", False),
        ("https://example.com", "https://www.example.com.example.net", False),
    ],
)
def test_the_rule_and_a_batch_agree(given_for, url, is_shared):
    assert shares_cookies(parse_url(given_for), parse_url(url)) == is_shared
    if is_shared:
        check_one_origin(ScrapeOptions(cookies={"id": "7"}), [url, given_for])
    with pytest.raises(InvalidRequest):
        check_one_origin(ScrapeOptions(**GIVEN), [given_for, url])
    with pytest.raises(InvalidRequest):
        check_one_origin(ScrapeOptions(cookies={"id": "7"}), [given_for, url, "example.org"])


async def test_cookies_go_up_to_https_and_never_down(start, site, new_site, tmp_path):
    authority = Authority(tmp_path)
    secure, fetcher = new_site(tls=authority.context()), await start(ca_file=authority.file)
    site["/up"], secure["/down"] = redirect(secure.url), redirect(site.url)
    site["/"] = secure["/"] = echo
    up = await get(fetcher, f"{site.url}/up", **GIVEN)
    down = await get(fetcher, f"{secure.url}/down", **GIVEN)
    assert (up.body, down.body) == (b"<p>id=7 None</p>", b"<p>None None</p>")
    assert "your headers." in up.warnings[0]
    assert "your headers and cookies." in down.warnings[0]


async def test_a_render_on_www_has_the_cookies(start, site):
    site["/"], site["/data"] = redirect(f"http://www.localhost:{site.port}/app"), echo
    site["/app"] = shell("show(document.cookie); fetch('/data').then((r) => r.text()).then(show)")
    fetcher = await start(**browser_settings("chromium"))
    page = await get(fetcher, f"http://localhost:{site.port}", rendering=Rendering(), **GIVEN)
    assert b"id=7 &lt;p&gt;id=7 None" in page.body


def test_a_crawl_takes_the_cookies_to_www_and_no_header(tamis, site):
    www = f"http://www.localhost:{site.port}"
    site["/"], site["/home"] = redirect(f"{www}/home"), "<p>Home</p><a href=/next>Next</a>"
    site["/next"] = echo
    crawl(tamis, f"http://localhost:{site.port}", scrape=GIVEN)
    (visit,) = site.hits("/next")
    assert echo(visit) == "<p>id=7 None</p>"
