import json
from threading import Event

import pytest

from support.jobs import crawl, finish, page, paths, start, status, urlset
from support.service import wait_until
from support.site import Page, redirect


def test_each_page_once_and_failures_beside_them(tamis, site, new_site):
    elsewhere = new_site()
    elsewhere["/"] = page("Elsewhere")
    site["/start"] = redirect("/docs/")
    site["/docs/"] = page("Docs", "a#one", "a?utm_source=x", "old", "gone", "out", "/blog", "b.png")
    site["/docs/a"], site["/docs/unlinked"] = page("A", "./"), page("Unlinked")
    site["/docs/old"], site["/docs/out"] = redirect("/docs/a"), redirect(elsewhere.url)
    site["/sitemap.xml"] = urlset(f"{site.url}/docs/unlinked", f"{site.url}/blog")
    job, results = crawl(tamis, site.url + "/start")
    assert sorted(r.get("finalUrl", r["url"]).removeprefix(site.url) for r in results) == [
        "/docs/",
        "/docs/a",
        "/docs/gone",
        "/docs/unlinked",
    ]
    assert [r["error"]["details"]["status"] for r in results if "error" in r] == [404]
    assert not any("links" in result for result in results)
    counts = [job[name] for name in ("status", "stopReason", "total", "completed", "failed")]
    assert counts == ["completed", "finished", 4, 3, 1]


@pytest.mark.parametrize(
    ("options", "count", "reason"),
    [
        ({"limit": 12}, 12, "limit"),
        ({"maxDepth": 2}, 7, "max_depth"),
        ({"maxDepth": 0}, 1, "max_depth"),
    ],
)
def test_an_endless_site_ends_and_says_why(tamis, site, options, count, reason):
    site.fallback = lambda v: (
        page(v.path, v.path + "a", v.path + "b") if "." not in v.path else None
    )
    job, results = crawl(tamis, site.url, **options)
    assert (len(results), job["stopReason"]) == (count, reason)
    assert len([visit for visit in site.visits if "." not in visit.path]) == count


def test_a_slow_page_holds_up_no_other_and_loses_no_depth(tamis, site):
    release = Event()
    site["/"] = page("Home", "/slow", "/b")
    site["/slow"] = lambda _: release.wait(60) and page("Slow", "/x")
    site["/b"], site["/c"] = page("B", "/c"), page("C", "/x")
    site["/x"], site["/y"] = page("X", "/y"), page("Y")
    job_id = start(tamis, "/v1/crawls", url=site.url, maxDepth=3)
    wait_until(lambda: status(tamis, job_id)["completed"] == 4)
    release.set()
    assert paths(site, finish(tamis, job_id)[1]) == ["/", "/b", "/c", "/slow", "/x", "/y"]


def test_sitemap_only_and_skip(tamis, site):
    site["/"], site["/listed"] = page("Home", "/linked"), page("Listed", "/linked")
    site["/linked"], site["/sitemap.xml"] = page("Linked"), urlset(f"{site.url}/listed")
    assert paths(site, crawl(tamis, site.url, sitemap="only")[1]) == ["/listed"]
    assert paths(site, crawl(tamis, site.url, sitemap="skip")[1]) == ["/", "/linked"]


def test_pagination_costs_no_depth_and_stops_at_a_repeat(tamis, site):
    def listing(visit):
        number = int(visit.path.partition("=")[2] or 1)
        return (
            f"<main><h1>Tools</h1><p>The tools of shelf {min(number, 8)} are here.</p>"
            f"<a href=/about>Us</a> <a rel=next href='/list?page={number + 1}'>Next</a></main>"
        )

    site.fallback = lambda visit: listing(visit) if visit.path.startswith("/list") else None
    job, results = crawl(tamis, site.url + "/list", paginate=True, maxDepth=1)
    assert (len(results), job["stopReason"]) == (8, "repeated_page")
    assert not site.hits("/about")
    site["/list?page=3"] = Page(status=400)
    job, results = crawl(tamis, site.url + "/list", paginate=True, scrape={"maxAgeMs": 0})
    assert (len(results), job["stopReason"]) == (3, "failed_page")


def test_a_batch_goes_on_past_a_slow_host_and_a_bad_url(tamis, site, new_site):
    slow, release = new_site(), Event()
    slow.fallback = lambda v: page("Slow") if v.path == "/robots.txt" or release.wait(60) else None
    site.fallback = lambda visit: page(visit.path)
    urls = [f"{slow.url}/{n}" for n in range(60)] + [f"{site.url}/{n}" for n in range(20)]
    job_id = start(tamis, "/v1/batches", urls=[*urls, "ftp://x", urls[-1] + "#again"])
    wait_until(lambda: status(tamis, job_id)["completed"] == 20)
    assert len(crawl(tamis, site.url)[1]) == 1
    release.set()
    job, results = finish(tamis, job_id)
    by_url = {result["url"]: result for result in results}
    assert (job["total"], job["completed"], len(results)) == (81, 80, 81)
    assert by_url["ftp://x"]["error"]["code"] == "unsafe_url"
    assert by_url[urls[-1]]["inputs"] == [79, 81]


def test_credentials_stay_on_one_origin_and_off_the_disk(tamis, site, new_site):
    site["/"], site["/a"] = page("Home", "/log-out", "/a"), page("A")
    scrape = {"cookies": {"session": "crumb-7731"}}
    refused = tamis.post("/v1/batches", urls=[site.url, new_site().url], scrape=scrape)
    assert refused.json()["error"]["code"] == "invalid_request"
    crawl(tamis, site.url, scrape=scrape)
    assert site.hits("/a")[0].headers["Cookie"] == "session=crumb-7731"
    assert not site.hits("/log-out")
    stored = [path.read_bytes() for path in tamis.home.iterdir() if path.is_file()]
    assert not any(b"crumb-7731" in content for content in stored)


def test_an_idempotency_key_starts_one_job(tamis, site):
    site["/"] = page("Home")

    def submit(**body):
        return tamis.http.post(
            "/v1/crawls", json=body, headers={"Idempotency-Key": site.url}
        ).json()

    assert submit(url=site.url)["id"] == submit(url=site.url)["id"]
    assert submit(url=site.url, limit=3)["error"]["code"] == "invalid_request"


def test_results_stream_and_resume(tamis, site):
    site.fallback = lambda visit: page(visit.path)
    job_id = start(tamis, "/v1/batches", urls=[f"{site.url}/{n}" for n in range(5)])

    def events(**headers):
        text = tamis.http.get(f"/v1/jobs/{job_id}/events", headers=headers).text
        blocks = text.strip().split("\n\n")
        parsed = [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]
        return [event for event in parsed if event["event"] != "progress"]

    everything = events()
    assert [event["event"] for event in everything] == ["result"] * 5 + ["done"]
    assert json.loads(everything[-1]["data"])["completed"] == 5
    assert events(**{"Last-Event-ID": everything[2]["id"]}) == everything[3:]
    last = tamis.http.get(f"/v1/jobs/{job_id}/results?limit=2&cursor=3").json()
    assert (len(last["results"]), last["nextCursor"]) == (2, None)
    assert tamis.http.delete(f"/v1/jobs/{job_id}").status_code == 204
    assert status(tamis, job_id)["error"]["code"] == "not_found"


def test_jobs_queue_and_cancel_and_meet_their_bounds(serve, site):
    tamis = serve("--ephemeral", TAMIS_JOBS_RUNNING="1", TAMIS_JOB_MIB="0.01")
    site["/stuck"] = Page(page("Stuck"), delay=25)
    site.fallback = lambda v: (
        page(v.path, v.path + "a", v.path + "b") if "." not in v.path else None
    )
    stuck = start(tamis, "/v1/crawls", url=site.url + "/stuck")
    wait_until(lambda: site.hits("/stuck"))
    waiting = start(tamis, "/v1/crawls", url=site.url, limit=10_000, maxDepth=50)
    assert [status(tamis, job)["status"] for job in (stuck, waiting)] == ["running", "queued"]
    assert tamis.post(f"/v1/jobs/{stuck}/cancel").json()["status"] == "cancelled"
    assert finish(tamis, waiting)[0]["stopReason"] == "size_limit"
    assert not tamis.home.exists()


def test_a_job_ends_at_its_time_limit(serve, site):
    tamis = serve(TAMIS_JOB_HOURS="0.0003")
    site["/"], site["/stuck"] = page("Home", "/stuck"), Page(page("Stuck"), delay=25)
    assert crawl(tamis, site.url)[0]["stopReason"] == "time_limit"


def test_a_pages_deadline_starts_at_its_turn(tamis, site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 1\n"
    site.fallback = lambda visit: page(visit.path)
    urls = [f"{site.url}/{n}" for n in range(5)]
    job, _ = finish(tamis, start(tamis, "/v1/batches", urls=urls, scrape={"timeoutMs": 2500}))
    assert job["completed"] == 5


def test_a_crawl_with_fields_compiles_once_and_other_pages_give_no_data(tamis, site):
    home = page("Welcome", "/about", *(f"/p/{n}" for n in range(12)))
    site["/"] = Page(home, headers={"Cache-Control": "no-store"})
    site["/about"] = page("About us")
    for n in range(12):
        site[f"/p/{n}"] = (
            f"<title>Kettle {n}</title><main class=product><h1>Kettle {n}</h1>"
            f"<p class=price>£{n + 10}.50</p><table><tr><th>SKU</th><td>KT-{n}</td></tr></table>"
        )
    fields = {"title": "string", "price": "number", "sku": "string"}
    job, results = crawl(tamis, site.url, scrape={"fields": fields})
    by_path = {result["url"].removeprefix(site.url): result for result in results}
    assert (job["skipped"], job["failed"], job["total"]) == (2, 0, 12)
    assert sorted(job["skippedUrls"]) == [site.url + "/", site.url + "/about"]
    assert {path: result["data"] for path, result in by_path.items()} == {
        f"/p/{n}": {"title": f"Kettle {n}", "price": n + 10.5, "sku": f"KT-{n}"} for n in range(12)
    }
    assert {result["meta"]["extractor"]["version"] for result in by_path.values()} == {1}
    assert len(site.hits("/")) == 1
