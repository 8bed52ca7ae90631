"""A job's early pages are extracted again when its extractor is revised."""

from collections import Counter
from threading import Event

import pytest

from support.jobs import crawl, finish, page, start, status
from support.service import Service, wait_until
from support.shop import PRODUCTS, document, listing
from support.site import Page, redirect

FIELDS = {"title": "string", "price": "number", "sku": "string"}
MENU = ["/", "/about"]  # every page links to these
UNCACHED = {"Cache-Control": "no-store"}  # so that a second fetch would reach the site


def kettle(n, link=""):
    return document(
        f"<article class=product><h1>Kettle {n}</h1><p class=price>£{n + 10}.50</p><table>"
        f"<tr><th>SKU</th><td>KT-{n + 100}</td></tr><tr><th>Shelf</th><td>S-{n + 700}</td></tr>"
        f"</table></article>{link and f'<a href={link}>Another</a>'}"
    )


def taught_row(n):
    """No guess takes the shelf for the SKU."""
    return {"title": f"Kettle {n}", "price": n + 10.5, "sku": f"S-{n + 700}"}


def teach(tamis, site, html=None, data=None, fields=FIELDS, **options):
    example = {"url": f"{site.url}/p/0", "html": html or kettle(0), "data": data or taught_row(0)}
    response = tamis.post("/v1/extractors", pages=[example], fields=fields, **options)
    assert response.is_success, response.text


def plant_chain(site, count):
    """Each page leads to the next, so all the others have been read when the last is asked for."""
    site["/"] = redirect("/p/0")
    for n in range(count):
        site[f"/p/{n}"] = Page(kettle(n, f"/p/{n + 1}" * (n + 1 < count)), headers=UNCACHED)


@pytest.fixture
def stall():
    """`stall(site, path)` keeps that page back until the event that it returns is set."""
    go = Event()

    def stall(site, path):
        answer = site.pages[path]
        site[path] = lambda _: go.wait(60) and answer
        return go

    yield stall
    go.set()


def crawl_until(tamis, site, path, url="", scrape=None, **options):
    scrape = scrape or {"fields": FIELDS}
    options = {"maxDepth": 50, "excludePaths": MENU} | options
    job_id = start(tamis, "/v1/crawls", url=site.url + url, scrape=scrape, **options)
    wait_until(lambda: site.hits(path))
    return job_id


def given(tamis, job_id):
    return tamis.http.get(f"/v1/jobs/{job_id}/results").json()["results"]


def rows(results):
    return sorted((result["data"] for result in results), key=lambda row: row["price"])


def most_fetches(site):
    return max(Counter(visit.path for visit in site.visits if "." not in visit.path).values())


@pytest.mark.parametrize(("limit", "count", "reason"), [(100, 6, "finished"), (5, 5, "limit")])
def test_early_pages_are_extracted_again_with_no_second_fetch(
    tamis, site, stall, limit, count, reason
):
    plant_chain(site, 6)
    go = stall(site, "/p/4")
    job_id = crawl_until(tamis, site, "/p/4", limit=limit)
    assert given(tamis, job_id) == []
    teach(tamis, site)
    go.set()
    job, results = finish(tamis, job_id)
    assert rows(results) == [taught_row(n) for n in range(count)]
    assert (job["completed"], job["failed"], job["stopReason"]) == (count, 0, reason)
    assert most_fetches(site) == 1
    [first] = [result for result in results if result["url"] == site.url + "/"]
    assert (first["finalUrl"], first["metadata"]["status"]) == (f"{site.url}/p/0", 200)
    assert first["meta"]["tier"] == "compile" and "links" not in first


def test_a_refused_page_gets_its_row_once_the_site_is_taught(tamis, site, stall):
    plant_chain(site, 3)
    go, fields = stall(site, "/p/2"), {"zzyq": "string"}
    assert tamis.scrape(site.url, html=kettle(0), fields=fields)["error"]
    job_id = crawl_until(tamis, site, "/p/2", scrape={"fields": fields})
    teach(tamis, site, data={"zzyq": "S-700"}, fields=fields)
    go.set()
    job, results = finish(tamis, job_id)
    assert sorted(result["data"]["zzyq"] for result in results) == ["S-700", "S-701", "S-702"]
    assert (job["failed"], most_fetches(site)) == (0, 1)


def test_each_site_of_a_batch_has_its_own_revisions(tamis, site, new_site, stall):
    other = new_site()
    plant_chain(site, 4), plant_chain(other, 4)
    go = stall(site, "/p/3")
    urls = [f"{one.url}/p/{n}" for one in (site, other) for n in range(4)] + [site.url + "/gone"]
    job_id = start(tamis, "/v1/batches", urls=urls, scrape={"fields": FIELDS})
    wait_until(lambda: given(tamis, job_id))  # its origin's fifth page, so an earlier one was read
    teach(tamis, site)
    go.set()
    results = sorted(finish(tamis, job_id)[1], key=lambda result: result["inputs"])
    assert [result["url"] for result in results] == urls
    skus = [result["data"]["sku"] for result in results[:8]]
    assert skus == [f"S-{700 + n}" for n in range(4)] + [f"KT-{100 + n}" for n in range(4)]
    assert most_fetches(site) == most_fetches(other) == 1


def test_rows_flow_once_the_extractor_has_settled(tamis, site, stall):
    plant_chain(site, 48)
    go = stall(site, "/p/47")
    job_id = crawl_until(tamis, site, "/p/47")
    assert status(tamis, job_id)["completed"] == 47
    go.set()
    assert finish(tamis, job_id)[0]["completed"] == 48


def test_taught_rows_are_not_held(tamis, site, stall):
    plant_chain(site, 3)
    stall(site, "/p/2")
    teach(tamis, site)
    job_id = crawl_until(tamis, site, "/p/2")
    assert rows(given(tamis, job_id)) == [taught_row(0), taught_row(1)]


def test_no_more_than_500_pages_are_held(tamis, site, stall):
    site.fallback, site["/last"] = page("Nothing for sale"), page("Last")
    go = stall(site, "/last")
    urls = [f"{site.url}/{path}" for path in ("last", *range(510))]
    job_id = start(tamis, "/v1/batches", urls=urls, scrape={"fields": {"zzyq": "number"}})
    assert wait_until(lambda: (failed := status(tamis, job_id)["failed"]) >= 10 and failed) == 10
    go.set()
    assert finish(tamis, job_id)[0]["failed"] == 511


@pytest.mark.parametrize(("stalled", "count"), [("/p/3", 3), ("/sitemap.xml", 1)])
def test_cancelling_gives_what_was_read_as_revised(tamis, site, stall, stalled, count):
    plant_chain(site, 4)
    site["/sitemap.xml"] = Page(status=404)
    stall(site, stalled)
    job_id = crawl_until(tamis, site, stalled)
    teach(tamis, site)
    job = tamis.post(f"/v1/jobs/{job_id}/cancel").json()
    assert (job["status"], job["completed"]) == ("cancelled", count)
    assert rows(given(tamis, job_id)) == [taught_row(n) for n in range(count)]


def test_the_time_limit_gives_what_was_read(serve, site, stall):
    plant_chain(site, 2)
    stall(site, "/p/1")
    tamis = serve(TAMIS_JOB_HOURS="0.0005")
    job, results = crawl(tamis, site.url, scrape={"fields": FIELDS}, excludePaths=MENU)
    assert (job["stopReason"], [r["data"]["title"] for r in results]) == (
        "time_limit",
        ["Kettle 0"],
    )


def test_held_pages_outlive_a_crash(serve, store, site, stall):
    plant_chain(site, 4)
    go, tamis = stall(site, "/p/3"), serve(**store)
    # The start page is read although it redirects to a path that is left out.
    job_id = crawl_until(tamis, site, "/p/3", excludePaths=[*MENU, "/p/0"])
    teach(tamis, site)
    tamis.restart()
    go.set()
    assert rows(finish(tamis, job_id)[1]) == [taught_row(n) for n in range(4)]


def test_two_nodes_keep_a_lists_order_and_finish_a_batch(serve, home, site, stall):
    def shelf(numbers, following):
        link = f"<a rel=next href=/list/{following}>Next</a></main>"
        return listing(numbers).replace("</main>", link)

    shelves = [(0, 1, 2), (1, 2, 3), (2, 3, 4), (3, 4, 5), (4, 5, 6), (4, 5, 6), (4, 5, 6)]
    for n, numbers in enumerate(shelves):
        site[f"/list/{n}"] = Page(shelf(numbers, n + 1), headers=UNCACHED)
    go, tamis = stall(site, "/list/3"), serve()
    scrape = {"fields": {"title": "string", "price": "number"}, "list": True}
    wanted = [
        [{"title": PRODUCTS[n][2], "price": float(PRODUCTS[n][1])} for n in numbers]
        for numbers in shelves[:5]
    ]
    with Service(home):
        job_id = crawl_until(tamis, site, "/list/3", "/list/0", scrape, paginate=True)
        teach(tamis, site, shelf(shelves[0], 1), wanted[0], **scrape)
        go.set()
        job, results = finish(tamis, job_id)
        assert [result["data"] for result in results] == wanted
        assert (job["stopReason"], most_fetches(site)) == ("repeated_page", 1)
        assert not site.hits("/list/6")

        for n in range(40):
            site[f"/p/{n}"] = Page(kettle(n), headers=UNCACHED, delay=0.5)
        urls = [f"{site.url}/p/{n}" for n in range(40)]
        _, results = finish(
            tamis, start(tamis, "/v1/batches", urls=urls, scrape={"fields": FIELDS})
        )
        assert [row["price"] for row in rows(results)] == [n + 10.5 for n in range(40)]
        assert most_fetches(site) == 1


def test_a_crawl_that_starts_on_a_category_page_gives_each_books_own_date(tamis, site):
    created = '<meta name="created" content="2024-06-24T09:29:00">'
    titles = [f"The {one} {thing}" for one in ("Last", "Quiet") for thing in ("Sea", "Hill", "Inn")]
    cards, wanted = "", {}
    for n, title in enumerate(titles):
        price = f"<p class=price>£{n + 10}.50</p>"
        cards += f"<li class=card><h3><a href=/book/{n}>{title}</a></h3>{price}</li>"
        site[f"/book/{n}"] = document(
            f"<article class=product><h1>{title}</h1>{price}<table><tr><th>Pages</th><td>{n + 200}"
            f"</td></tr><tr><th>Published</th><td>{n + 3} May {n + 2001}</td></tr></table>"
            "</article>",
            title,
            created,
        )
        day = f"{n + 2001}-05-0{n + 3}"
        wanted[f"/book/{n}"] = {"title": title, "publication_date": day}
    site["/travel"] = document(f"<h1>Travel</h1><ul>{cards}</ul>", "Travel", created)
    fields = {"title": "string", "publication_date": "date"}
    _, results = crawl(tamis, site.url + "/travel", scrape={"fields": fields}, excludePaths=MENU)
    got = {r["url"].removeprefix(site.url): r.get("data") or r["error"]["code"] for r in results}
    assert got == wanted
    assert most_fetches(site) == 1
