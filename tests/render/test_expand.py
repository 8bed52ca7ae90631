"""`expand`, in Chromium."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.browsers import browser_settings
from support.lists import EQUAL_ROWS, WAYS, batches, page
from support.service import Service
from support.site import Page, Site

COUNT = 61
BUTTON = WAYS["button that comes and goes"]


@pytest.fixture(scope="module")
def tamis(tmp_path_factory):
    home = tmp_path_factory.mktemp("expand") / "home"
    with Service(home, **browser_settings("chromium")) as service:
        yield service


def expanded(tamis, site, markup, **options):
    site["/"] = markup
    site.fallback = site.fallback or batches()
    reply = tamis.scrape(site.url, **{"expand": True, "formats": ["rawHtml"]} | options)
    assert "error" not in reply, reply
    return reply


def numbers(reply):
    return [int(n) for n in re.findall(r'href="/item/(\d+)"', reply["rawHtml"])]


@pytest.fixture(scope="module")
def replies(tamis):
    """Several at a time, since each is mostly waiting."""

    def reply_to(way):
        with Site() as site:
            return expanded(tamis, site, page(COUNT, *WAYS[way]), timeoutMs=120_000)

    with ThreadPoolExecutor(4) as pool:
        yield {way: pool.submit(reply_to, way) for way in WAYS}


@pytest.mark.parametrize("way", WAYS)
def test_every_record_comes_once_and_in_order(replies, way):
    reply = replies[way].result()
    assert numbers(reply) == list(range(COUNT))
    assert (reply["meta"]["truncated"], reply["warnings"]) == (False, [])
    assert reply["rawHtml"].count("<th>Name</th>") == ("table" in way)
    assert reply["rawHtml"].count(">Help</a>") == 1


def test_equal_rows_are_told_apart_by_their_place(tamis, site):
    text = expanded(tamis, site, page(COUNT, *EQUAL_ROWS), formats=["text"])["text"]
    expected = ["Plain" if number % 25 else "Copper" for number in range(COUNT)]
    assert re.findall("(Plain|Copper) kettle", text) == expected


def test_gathered_rows_are_extracted_with_their_links(tamis, site):
    fields = {"name": "string", "price": "number", "url": "url"}
    markup = page(COUNT, *WAYS["recycled nodes"])
    assert expanded(tamis, site, markup, fields=fields, list=True)["data"] == [
        {"name": f"Kettle {n}", "price": n + 5.5, "url": f"{site.url}/item/{n}"}
        for n in range(COUNT)
    ]


def test_only_what_brings_more_is_pressed(tamis, site):
    labels = ["Add to cart", "Log out", "Add to cart and see more", "Show more filters"]
    traps = "".join(f"<button onclick=\"fetch('/trap')\">{label}</button>" for label in labels)
    traps += """<a href="/trap">Show more</a><button onclick="location = '/trap'">View more</button>
    <div class="carousel"><button onclick="fetch('/trap')">Next</button></div>
    <form action="/trap"><input type="email"><button>Next</button></form>"""
    reply = expanded(tamis, site, page(COUNT, BUTTON[0] + traps, BUTTON[1]))
    assert numbers(reply) == list(range(COUNT))
    assert not [visit for visit in site.visits if "trap" in visit.path]


def test_a_button_that_routes_elsewhere_loses_nothing(tamis, site):
    code = """$("#list").innerHTML = rows(0, N); $("button").onclick = () => {
      history.pushState(0, "", "/offers"); $("main").innerHTML = "<h1>Offers</h1>" }"""
    reply = expanded(tamis, site, page(5, '<div id="list"></div><button>See more</button>', code))
    assert (numbers(reply), reply["finalUrl"]) == (list(range(5)), f"{site.url}/")


def test_a_next_button_that_loads_a_page_becomes_a_link(tamis, site):
    body = """<div id="list"></div><button onclick="location = '?page=2'">Next</button>"""
    reply = expanded(tamis, site, page(5, body, '$("#list").innerHTML = rows(0, N)'))
    assert f'<link rel="next" href="{site.url}/?page=2">' in reply["rawHtml"]
    assert not site.hits("/?page=2")


def test_a_slow_answer_is_waited_for(tamis, site):
    site["/more?from=20"] = Page("20", delay=2)
    assert numbers(expanded(tamis, site, page(40, *BUTTON))) == list(range(40))


def test_the_deadline_gives_what_there_is_and_that_is_not_cached(tamis, site):
    markup = page(10**6, *WAYS["virtual rows"]).replace("N * 40", "10 ** 7")
    for visits in (1, 2):
        reply = expanded(tamis, site, markup, timeoutMs=5000)
        found = numbers(reply)
        assert found == list(range(len(found))) != []
        assert reply["meta"]["truncated"]
        assert "raise timeoutMs" in reply["warnings"][0]
        assert len(site.hits("/")) == visits


@pytest.mark.parametrize("failures", [1, 99])
def test_a_failed_request_is_tried_again_or_reported(tamis, site, failures):
    statuses = iter([503] * failures + [200])
    site["/more?from=20"] = lambda _: Page("20", next(statuses))
    code = """let at = 20; $("#list").innerHTML = rows(0, at);
    $("button").onclick = async () => {
      if ((await fetch(`/more?from=${at}`)).ok) $("#list").innerHTML = rows(0, at += 20) }"""
    reply = expanded(tamis, site, page(40, '<div id="list"></div><button>Load more</button>', code))
    is_lost = failures > 1
    assert (len(numbers(reply)), reply["meta"]["truncated"]) == (20 if is_lost else 40, is_lost)
    assert ("/more gave 503" in "".join(reply["warnings"])) == is_lost


def test_without_chromium_the_error_says_so(tmp_path, site):
    with Service(tmp_path / "home") as service:
        error = service.scrape(site.url, expand=True)["error"]
    assert error["code"] == "unavailable"
    assert "Expanding a list needs a full browser" in error["message"]
    assert "Chromium" in error["message"]
