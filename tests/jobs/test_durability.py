import json
import subprocess
from collections import Counter

import pytest
from standardwebhooks import Webhook

from support.jobs import finish, page, start, status
from support.service import TAMIS, Service, environment, wait_until
from support.site import Page

PAGES = 600
CLUSTER = {"TAMIS_SECRET_KEY": "s" * 32, "TAMIS_NODE_TIMEOUT_SECONDS": "6"}


def plant_tree(site, delay=0.02):
    def answer(visit):
        if "." in visit.path:
            return None
        number = int(visit.path[1:] or 0)
        children = [f"/{n}" for n in range(8 * number + 1, 8 * number + 9) if n < PAGES]
        return Page(page(f"Page {number}", *children), delay=delay)

    site.fallback = answer


def assert_each_page_once(tamis, site, job_id, kills):
    job, results = finish(tamis, job_id)
    assert (job["status"], job["completed"], job["failed"]) == ("completed", PAGES, 0)
    assert len({result["url"] for result in results}) == len(results) == PAGES
    fetches = Counter(visit.path for visit in site.visits if "." not in visit.path)
    assert fetches.total() - PAGES <= 64 * kills


def test_a_crawl_killed_twice_gives_every_page_once(serve, store, site):
    plant_tree(site)
    tamis = serve(**store)
    job_id = start(tamis, "/v1/crawls", url=site.url, limit=5000, scrape={"maxAgeMs": 0})
    for reached in (100, 300):
        wait_until(lambda: len(site.visits) >= reached)  # noqa: B023
        tamis.restart()
    assert_each_page_once(tamis, site, job_id, kills=2)


def test_a_graceful_stop_hands_the_crawl_on(serve, site):
    plant_tree(site)
    tamis = serve()
    job_id = start(tamis, "/v1/crawls", url=site.url, limit=5000)
    with tamis.http.stream("GET", f"/v1/jobs/{job_id}/events"):
        wait_until(lambda: len(site.visits) >= 100)
        tamis.process.terminate()
        assert tamis.process.wait(25) == 0
    assert_each_page_once(tamis.restart(), site, job_id, kills=1)


def test_a_dead_node_is_taken_over(tmp_path, store, site):
    plant_tree(site, delay=0.1)
    # On Postgres they share no folder, so only the heartbeat can tell that one has died.
    homes = [tmp_path / name for name in (("a", "b") if store else ("a", "a"))]
    with Service(homes[0], **store, **CLUSTER) as doomed:
        job_id = start(doomed, "/v1/crawls", url=site.url, limit=5000)
        wait_until(lambda: len(site.visits) >= 20)
        with Service(homes[1], **store, **CLUSTER) as survivor:
            doomed.kill()
            assert_each_page_once(survivor, site, job_id, kills=1)


def test_one_crawl_spreads_over_a_worker(tmp_path, postgres, site):
    cluster = CLUSTER | {"TAMIS_DATABASE_URL": postgres.new_database()}
    site.fallback = lambda visit: Page(page(visit.path), delay=0.2)
    # The worker may not fetch loopback, so its share of the pages shows as refusals.
    env = environment(tmp_path / "worker", **cluster)
    with subprocess.Popen([*TAMIS, "worker"], env=env, stderr=subprocess.PIPE) as worker:
        try:
            assert b"working" in worker.stderr.readline()
            with Service(tmp_path / "server", **cluster) as tamis:
                urls = [f"{site.url}/{n}" for n in range(3000)]
                job, _ = finish(tamis, start(tamis, "/v1/batches", urls=urls))
        finally:
            worker.terminate()
    assert min(job["completed"], job["failed"]) > 0
    assert job["completed"] + job["failed"] == 3000
    assert worker.returncode == 0


def test_a_crawl_outlives_a_restart_of_postgres(serve, postgres, site):
    plant_tree(site)
    tamis = serve(TAMIS_DATABASE_URL=postgres.new_database())
    job_id = start(tamis, "/v1/crawls", url=site.url, limit=5000)
    wait_until(lambda: len(site.visits) >= 100)
    postgres.stop()
    try:
        assert status(tamis, job_id)["error"]["code"] == "unavailable"
    finally:
        postgres.start()
    assert_each_page_once(tamis, site, job_id, kills=1)


def test_a_webhook_is_retried_under_one_id_after_a_restart(serve, store, site):
    site["/"], site["/hook"] = page("Home"), Page(status=503)
    tamis = serve(**store)
    job = tamis.post("/v1/crawls", url=site.url, webhook={"url": site.url + "/hook"}).json()
    log = f"/v1/jobs/{job['id']}/deliveries"
    wait_until(lambda: [d for d in tamis.http.get(log).json()["deliveries"] if d["attempts"]])
    tamis.kill()
    site["/hook"], refused = "ok", len(site.hits("/hook"))
    tamis.restart()
    wait_until(lambda: tamis.http.get(log).json()["deliveries"][0]["state"] == "delivered")
    call = site.hits("/hook")[refused]
    body = Webhook(job["webhookSecret"]).verify(call.body, dict(call.headers))
    assert (body["type"], body["id"], body["completed"]) == ("job.completed", job["id"], 1)
    assert len({visit.headers["webhook-id"] for visit in site.hits("/hook")}) == 1


@pytest.mark.parametrize(
    "url", ["file:///etc/passwd", "http://127.0.0.1:25/", "http://a:b@127.0.0.1/"]
)
def test_a_webhook_is_vetted_when_it_is_given(tamis, site, url):
    response = tamis.post("/v1/batches", urls=[site.url], webhook={"url": url})
    assert response.json()["error"]["code"] == "unsafe_url"


def test_a_watch_fires_once_not_once_a_node(serve, store, site):
    site["/"], site["/hook"] = page("Before"), "ok"
    tamis = serve("--workers", "2", **store)
    watch = tamis.post("/v1/watches", url=site.url, every="1s", webhook={"url": site.url + "/hook"})
    site["/"] = page("After")
    wait_until(lambda: site.hits("/hook") and len(site.hits("/")) >= 5)
    assert ["+# After" in json.loads(call.body)["diff"] for call in site.hits("/hook")] == [True]
    watch_id = watch.json()["id"]
    tamis.http.patch(f"/v1/watches/{watch_id}", json={"paused": True})
    readings = f"/v1/watches/{watch_id}/readings"
    wait_until(lambda: len(tamis.http.get(readings).json()["readings"]) == len(site.hits("/")))
