import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.engines import REPLIES, TITLE, URL, answer_from, mirrors
from support.service import Service, run_cli
from support.site import Page
from tamis.settings.search import ENGINE_NAMES

QUERY = "kettle & café"
KEYS = {"TAMIS_BRAVE_KEY": "brave-secret"}

# engine: the path asked, some of what is sent to it, and the link that comes of its reply
EXPECTED = {
    "bing": ("/search", {"q": QUERY, "setlang": "de", "cc": "at"}, URL),
    "brave": ("/res/v1/web/search", {"q": QUERY, "x-subscription-token": "brave-secret"}, URL),
    "brave-web": ("/search", {"q": QUERY, "accept-encoding": "gzip, deflate"}, URL),
    "crates-io": (
        "/api/v1/crates",
        {"q": QUERY, "per_page": "5"},
        "https://crates.io/crates/kettle",
    ),
    "crossref": ("/works", {"query.bibliographic": QUERY, "mailto": "ops@tamis.example"}, URL),
    "docker-hub": ("/v2/search/repositories/", {"query": QUERY}, "https://hub.docker.com/_/kettle"),
    "duckduckgo": ("/html/", {"q": QUERY, "kl": "at-de", "sec-fetch-site": "same-origin"}, URL),
    "github": ("/search/repositories", {"q": QUERY, "accept": "application/vnd.github+json"}, URL),
    "hacker-news": ("/api/v1/search", {"query": QUERY}, "https://news.ycombinator.com/item?id=7"),
    "hugging-face": ("/api/models", {"search": QUERY}, "https://huggingface.co/tea/kettle"),
    "mwmbl": ("/api/v1/search/", {"s": QUERY}, URL),
    "npm": ("/-/v1/search", {"text": QUERY, "size": "5"}, URL),
    "nvd": (
        "/rest/json/cves/2.0",
        {"keywordSearch": QUERY},
        "https://nvd.nist.gov/vuln/detail/CVE-2026-1",
    ),
    "open-library": ("/search.json", {"q": QUERY}, "https://openlibrary.org/works/OL1W"),
    "openalex": ("/works", {"search": QUERY, "per-page": "5"}, URL),
    "pubmed": ("/entrez/eutils/esummary.fcgi", {"id": "7"}, "https://pubmed.ncbi.nlm.nih.gov/7/"),
    "searxng": ("/search", {"q": QUERY, "format": "json"}, URL),
    "wikidata": (
        "/w/api.php",
        {"search": QUERY, "language": "de"},
        "https://www.wikidata.org/wiki/Q1",
    ),
    "wikipedia": ("/w/api.php", {"srsearch": QUERY}, "https://de.wikipedia.org/wiki/Kettle_(pot)"),
    "yahoo": ("/search", {"p": QUERY}, URL),
}
AS_BROWSER = {"bing", "brave-web", "duckduckgo", "yahoo"}


@pytest.fixture(scope="module")
def world(new_site, tmp_path_factory):
    site = new_site()
    settings = mirrors(site) | KEYS | {"TAMIS_CONTACT": "ops@tamis.example"}
    with Service(tmp_path_factory.mktemp("search") / "home", **settings) as tamis:
        yield tamis, site


def sent(visit):
    parameters = dict(parse_qsl(urlsplit(visit.path).query or visit.body.decode()))
    return {name.lower(): value for name, value in visit.headers.items()} | parameters


@pytest.mark.parametrize("name", ENGINE_NAMES)
def test_each_engines_request_and_reply(world, name):
    tamis, site = world
    site.fallback = answer_from(REPLIES)
    reply = tamis.post("/v1/search", query=QUERY, engines=[name], limit=5, language="de-AT").json()
    path, parameters, link = EXPECTED[name]
    assert urlsplit(site.visits[-1].path).path == f"/{name}{path}"
    assert parameters.items() <= sent(site.visits[-1]).items()
    agent = site.visits[-1].headers["User-Agent"]
    assert ("Mozilla" if name in AS_BROWSER else "ops@tamis.example") in agent
    assert [(result["url"], result["sources"]) for result in reply["results"]] == [(link, [name])]
    assert link != URL or reply["results"][0]["title"] == TITLE


@pytest.mark.parametrize("name", ENGINE_NAMES)
def test_a_reply_that_no_longer_parses_is_a_failure_and_shows_no_key(world, name):
    tamis, site = world
    site.fallback = lambda visit: json.dumps({"echo": visit.path})
    response = tamis.post("/v1/search", query="teapot", engines=[name])
    assert response.json()["error"]["code"] == "search_failed"
    assert "-secret" not in response.text + tamis.log


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("duckduckgo", "df", "w"),
        ("github", "q", "kettle pushed:>20"),
        ("hacker-news", "numericFilters", "created_at_i>=1"),
        ("nvd", "pubStartDate", "20"),
    ],
)
def test_time_ranges(world, name, parameter, value):
    tamis, site = world
    site.fallback = answer_from(REPLIES)
    assert tamis.post("/v1/search", query="kettle", engines=[name], timeRange="week").is_success
    assert sent(site.visits[-1])[parameter].startswith(value)


def test_bings_results_on_another_subject_are_a_failure(world):
    tamis, site = world
    site.fallback = answer_from(REPLIES)
    assert "something else" in tamis.post("/v1/search", query="bicycles", engines=["bing"]).text


def test_bing_gets_no_time_filter_and_no_country_that_breaks_it(world):
    tamis, site = world
    site.fallback = answer_from(REPLIES)
    asked = {"query": "kettle", "engines": ["bing"]}
    assert tamis.post("/v1/search", **asked, language="en-US").is_success
    assert "cc" not in sent(site.visits[-1])
    assert "cannot filter by time" in tamis.post("/v1/search", **asked, timeRange="week").text


def test_yahoo_gets_the_cookies_that_its_redirects_set(world):
    tamis, site = world

    def answer(visit):
        cookies = visit.headers["Cookie"]
        if "YBV=day" in cookies and "minute" not in cookies and "sB=v=1&" in cookies:
            return REPLIES["yahoo"]
        value, to = ("day", "search?p=a") if "YBV=minute" in cookies else ("minute", "_bv/v.gif")
        return Page("", 307, {"Location": f"/yahoo/{to}", "Set-Cookie": f"YBV={value}; Path=/"})

    site.fallback = answer
    reply = tamis.post("/v1/search", query="kettles", engines=["yahoo"]).json()
    assert [result["url"] for result in reply["results"]] == [URL]


@pytest.mark.parametrize(
    ("language", "codes"),
    [
        ("ja-JP", ("jp", "JP")),
        ("zh", ("zh-hans", None)),
        ("zh-TW", ("zh-hant", "TW")),
        ("pt-BR", ("pt-br", "BR")),
        ("en-GB", ("en-gb", "GB")),
        ("en-IE", ("en", "ALL")),
        ("sw-KE", (None, "ALL")),
    ],
)
def test_brave_gets_only_codes_from_its_lists(world, language, codes):
    tamis, site = world
    site.fallback = answer_from(REPLIES)
    assert tamis.post("/v1/search", query="kettle", engines=["brave"], language=language).is_success
    assert tuple(map(sent(site.visits[-1]).get, ("search_lang", "country"))) == codes


def test_a_removed_engine_is_explained(serve, site):
    site.fallback = answer_from(REPLIES)
    tamis = serve(TAMIS_SEARCH_ENGINES="google,bing", TAMIS_GOOGLE_CX="cx", **mirrors(site))
    refused = tamis.post("/v1/search", query="kettle", engines=["google-cse"])
    assert (refused.status_code, "2027-01-01" in refused.text) == (400, True)
    assert tamis.post("/v1/search", query="kettle").json()["meta"]["engines"] == ["bing"]
    for said in (tamis.log, run_cli(tamis.home, "doctor", "--json").stdout):
        assert "ignored in: TAMIS_SEARCH_ENGINES, TAMIS_GOOGLE_CX" in said


def test_the_command_and_the_doctor(world):
    tamis, site = world
    site.fallback = answer_from(REPLIES | {"yahoo": None})
    assert f"1. {TITLE}\n   {URL}\n" in run_cli(tamis.home, "search", "blue", "kettle").stdout
    table = run_cli(tamis.home, "doctor", "--search").stdout.splitlines()[1:]
    works = dict(line.split()[:2] for line in table)
    assert (len(works), works["mwmbl"], works["yahoo"]) == (len(ENGINE_NAMES), "yes", "no")
