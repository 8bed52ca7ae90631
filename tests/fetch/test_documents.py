"""Redirects, credentials and the limits on one fetch."""

import gzip
import itertools
import time
import zlib

import pytest

from support.fetchers import get
from support.site import Page, redirect
from tamis.contract import errors
from tamis.contract.limits import MAX_REDIRECTS, MIB

ARTICLE = "<p>The ferry leaves the harbour at nine, and is back before dark.</p>" * 20


@pytest.fixture
async def fetcher(start):
    return await start()


def refresh(content):
    return f'<meta content="{content}" http-equiv="Refresh"><p>Moving</p>'


async def test_redirects_are_followed_up_to_the_limit(fetcher, site):
    site.fallback = lambda visit: redirect(str(int(visit.path[1:]) - 1))
    site["/0"], site["/robots.txt"], site["/a"], site["/b"] = (
        "end",
        "",
        refresh("0;/b"),
        redirect("a"),
    )
    assert (await get(fetcher, f"{site.url}/{MAX_REDIRECTS}")).final_url == f"{site.url}/0"
    for path in (f"/{MAX_REDIRECTS + 1}", "/a"):
        with pytest.raises(errors.FetchFailed, match=f"more than {MAX_REDIRECTS}"):
            await get(fetcher, site.url + path)


@pytest.mark.parametrize("hop", [redirect, lambda url: refresh(f"0; url={url}")])
async def test_every_hop_is_guarded_and_asks_robots(fetcher, site, new_site, hop):
    closed, strict = new_site("127.0.0.2"), new_site()
    strict["/robots.txt"] = "User-agent: *\nDisallow: /"
    site["/closed"], site["/strict"] = hop(closed.url), hop(strict.url)
    with pytest.raises(errors.UnsafeUrl):
        await get(fetcher, f"{site.url}/closed")
    with pytest.raises(errors.RobotsDisallowed):
        await get(fetcher, f"{site.url}/strict")
    assert not closed.visits + strict.hits("/")


@pytest.mark.parametrize(
    ("page", "lands_on"),
    [
        (refresh("0; URL='../new?a=1&amp;b=2'"), "/new?a=1&b=2"),
        ("<base href=/docs/>" + refresh("0,new"), "/docs/new"),
        (Page("Moving", headers={"Refresh": "0;url=/new"}), "/new"),
        (refresh("1; url=/new"), "/new"),
        (refresh("30.5; url=/new"), "/new"),
        (refresh("600; url=/new") + "<p>This page has moved.</p>", "/new"),
        (refresh("5; url=/new") + f"<p>{'Sivu on siirretty. ' * 15}<a href=/new>Uusi</a>", "/new"),
        (Page("Moving", headers={"Refresh": "3;url=/new"}), "/new"),
        (refresh("5; url=/new") + ARTICLE, "/old/page"),
        (refresh("900; url=/expired"), "/old/page"),
        (refresh("30; url=/logout"), "/old/page"),
        (refresh("5"), "/old/page"),
        (refresh("0"), "/old/page"),
        (refresh("0; url=page#top"), "/old/page"),
        (refresh("0; url=mailto:a@example.com"), "/old/page"),
        (f"<head><noscript><img src=a>{refresh('0; url=/new')}</noscript>", "/old/page"),
        (f"<!-- {refresh('0; url=/new')} -->", "/old/page"),
    ],
)
async def test_a_refresh_is_a_redirect_unless_the_page_has_content(fetcher, site, page, lands_on):
    site["/old/page"], site.fallback = page, "<p>Arrived</p>"
    assert (await get(fetcher, f"{site.url}/old/page")).final_url == site.url + lands_on


async def test_pages_that_refresh_for_ever_are_no_loop(fetcher, site):
    site["/a"], site["/b"] = refresh("5; url=/b"), refresh("5; url=/a")
    site.fallback = lambda visit: refresh(f"5; url=/clock?at={len(site.visits)}")
    for path in ("/a", "/clock"):
        assert (await get(fetcher, site.url + path)).final_url == site.url + path
    assert len(site.visits) == 6


async def test_a_sites_cookies_last_for_one_fetch(fetcher, site):
    site["/"] = Page("", 302, {"Location": "/in", "Set-Cookie": "seen=1; Path=/; HttpOnly"})
    site["/in"] = lambda visit: visit.headers["Cookie"] or "none"
    assert (await get(fetcher, site.url, cookies={"own": "2"})).body == b"own=2; seen=1"
    assert (await get(fetcher, f"http://localhost:{site.port}")).body == b"seen=1"
    assert (await get(fetcher, f"{site.url}/in")).body == b"none"


async def test_credentials_stay_on_their_origin(fetcher, site, new_site):
    other = new_site()
    site["/"], other["/"], site["/back"] = redirect(other.url), redirect(f"{site.url}/back"), "home"
    await get(fetcher, site.url, headers={"X-Key": "secret"}, cookies={"id": "secret"})
    carriers = [v.path for v in site.visits + other.visits if "secret" in str(v.headers)]
    assert carriers == ["/", "/back"]


def bomb():
    packer = zlib.compressobj(wbits=31)
    while True:
        yield packer.compress(bytes(MIB)) + packer.flush(zlib.Z_SYNC_FLUSH)


@pytest.mark.parametrize(
    "page",
    [
        lambda _: Page(b"x" * (16 * MIB + 1)),
        lambda _: Page(itertools.repeat(b"x" * MIB)),
        lambda _: Page(bomb(), headers={"Content-Encoding": "gzip"}),
        lambda _: Page(itertools.chain([b"%PDF-1.7"], itertools.repeat(b"x" * MIB))),
    ],
)
async def test_too_much_is_refused(fetcher, site, page):
    site["/"] = page
    with pytest.raises(errors.TooLarge):
        await get(fetcher, site.url)


async def test_the_limits_themselves_pass(fetcher, site):
    site["/page"] = Page(gzip.compress(b"x" * 16 * MIB), headers={"Content-Encoding": "gzip"})
    site["/pdf"] = Page(b"%PDF-1.7" + bytes(20 * MIB))
    assert len((await get(fetcher, f"{site.url}/page")).body) == 16 * MIB
    assert len((await get(fetcher, f"{site.url}/pdf")).body) > 16 * MIB


async def test_a_drip_ends_at_the_deadline(fetcher, site):
    site["/"] = Page(time.sleep(0.02) or b"x" for _ in itertools.count())
    with pytest.raises(errors.Timeout):
        await get(fetcher, site.url, timeout_ms=300)


@pytest.mark.parametrize("headers", [{"Content-Length": 999}, {"Content-Encoding": "gzip"}])
async def test_a_broken_body_is_never_a_page(fetcher, site, headers):
    site["/"] = lambda _: Page(iter([b"<p>half"]), headers=headers)
    with pytest.raises(errors.FetchFailed):
        await get(fetcher, site.url)


async def test_a_login_page_does_not_stand_in_for_another(fetcher, site):
    site["/login"] = "<title>Sign in</title><form><input type=password></form>"
    site["/orders"] = redirect("/login")
    assert (await get(fetcher, f"{site.url}/login")).kind == "login_required"
    with pytest.raises(errors.Blocked) as refusal:
        await get(fetcher, f"{site.url}/orders")
    assert refusal.value.details["class"] == "login_required"


@pytest.mark.parametrize("status", [500, 504, 524])
async def test_retry_after_on_one_broken_page_holds_no_other(fetcher, site, status):
    headers = {"Retry-After": 120, "Server": "cloudflare"}
    site["/slow"], site["/fine"] = Page("Error", status, headers), "fine"
    with pytest.raises(errors.TargetError):
        await get(fetcher, f"{site.url}/slow", timeout_ms=5000)
    assert (await get(fetcher, f"{site.url}/fine")).body == b"fine"


async def test_a_robots_file_that_leads_out_of_reach_is_no_file(fetcher, new_site):
    closed = new_site("127.0.0.2")
    for location in ("ftp://127.0.0.1/robots.txt", "app://open", f"{closed.url}/robots.txt"):
        site = new_site()
        site["/robots.txt"], site["/"] = redirect(location), "open"
        assert (await get(fetcher, site.url)).body == b"open"
    assert not closed.visits
