from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.engines import REPLIES, URL, answer_from, duckduckgo, mirrors, mwmbl
from support.jobs import page
from support.site import Page
from tamis import Tamis
from tamis.search.engine import Hit
from tamis.search.engines import bing, wikipedia, yahoo
from tamis.search.fusion import fuse

A, B, C = (f"https://{name}.example/" for name in "abc")
CHALLENGE = Page('<form id="challenge-form"></form>', 202)


@pytest.fixture
def engines(serve, new_site):
    class Engines:
        site, replies = new_site(), dict(REPLIES)
        site.fallback = answer_from(replies)
        allowed = "duckduckgo,mwmbl,yahoo,brave-web,wikipedia,crates-io"
        tamis = serve("--ephemeral", TAMIS_SEARCH_ENGINES=allowed, **mirrors(site))

        def search(self, query="kettle", **options):
            return self.tamis.post("/v1/search", query=query, **options).json()

        def asked(self):
            names = sorted(visit.path.split("/")[1] for visit in self.site.visits)
            self.site.visits.clear()
            return names

    return Engines()


def test_selection_and_the_allowlist(engines):
    assert engines.search()["meta"]["engines"] == engines.asked() == ["duckduckgo"]
    assert engines.search(" kettle ")["meta"]["cached"]
    for bad in ({"engines": ["bing"]}, {"query": "é" * 257}, {"scrape": {"cookies": {"a": "b"}}}):
        assert engines.search(**bad)["error"]["code"] == "invalid_request"
    assert engines.search(categories=["research"])["error"]["code"] == "search_failed"
    assert engines.asked() == []

    found = engines.search(categories=["code", "reference"])["results"]
    assert [result["category"] for result in found] == ["code", "reference"]
    engines.replies["duckduckgo"] = duckduckgo("https://github.com/tea/kettle", A)
    found = engines.search(categories=["github"])["results"]
    assert [result["category"] for result in found] == ["github", None]
    assert b"site%3Agithub.com" in engines.site.visits[-1].body

    engines.replies["duckduckgo"] = duckduckgo()
    assert engines.search("nothing")["results"] == []


def test_a_challenge_falls_back_and_opens_the_breaker_at_once(engines):
    engines.replies |= {"duckduckgo": CHALLENGE, "yahoo": Page(status=429)}
    reply = engines.search()
    assert [result["sources"] for result in reply["results"]] == [["mwmbl"]]
    assert all(word in str(reply["warnings"]) for word in ("challenge", "rate limit", "asked"))
    assert engines.asked() == ["duckduckgo", "mwmbl", "yahoo"]
    assert "paused" in engines.search("teapot")["warnings"][0]
    assert engines.asked() == ["mwmbl"]
    with Tamis(engines.tamis.url) as client:
        health = {engine.name: engine.health for engine in client.search_engines()}
    assert [health[name] for name in ("yahoo", "mwmbl", "brave")] == [
        "paused",
        "ok",
        "unconfigured",
    ]


def test_failures_are_not_cached_and_open_the_breaker_when_repeated(engines):
    engines.replies["mwmbl"] = Page(status=500)
    for _ in range(5):
        assert engines.search(engines=["mwmbl"])["error"]["code"] == "search_failed"
    assert engines.asked() == ["mwmbl"] * 3


def test_the_window_takes_the_prompt_and_drops_the_late(engines):
    release = Event()
    engines.replies |= {
        "duckduckgo": duckduckgo(A, B + "?utm_medium=x"),
        "mwmbl": Page(
            mwmbl(C, "http://www.b.example/#top", text="A far longer snippet, this."), delay=0.1
        ),
        "yahoo": lambda _: release.wait(60) and REPLIES["yahoo"],
    }
    reply = engines.search(engines=["duckduckgo", "mwmbl", "yahoo"], limit=2)
    release.set()
    best, second = reply["results"]
    assert (best["sources"], best["snippet"]) == (
        ["mwmbl", "duckduckgo"],
        "A far longer snippet, this.",
    )
    assert (best["score"], second["url"]) == (pytest.approx(1.95 / 62), C)
    assert reply["warnings"] == ["yahoo: it came too late."]


def test_a_page_that_fails_keeps_its_result(engines, site):
    site["/good"], site["/slow"] = page("Kettles"), Page(page("Late"), delay=25)
    engines.replies["duckduckgo"] = duckduckgo(*(site.url + p for p in ("/good", "/gone", "/slow")))
    with Tamis(engines.tamis.url) as client:
        good, gone, slow = client.search("kettle", scrape={}, timeout_ms=3000).results
    assert "# Kettles" in good.page.markdown
    assert [gone.page.error.code, slow.page.error.code] == ["target_error", "timeout"]


@given(st.lists(st.lists(st.sampled_from([A, B, C, URL])), min_size=3, max_size=3), st.randoms())
def test_fusion_ignores_who_answered_first(lists, random):
    sources = [bing.ENGINE, yahoo.ENGINE, wikipedia.ENGINE]
    answers = [
        (e, [Hit(url, e.name) for url in urls]) for e, urls in zip(sources, lists, strict=True)
    ]
    fused = fuse(answers)
    assert fused == fuse(random.sample(answers, 3))
    assert sorted(result.url for result in fused) == sorted({url for urls in lists for url in urls})
