import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Event

import pytest

from support.accounts import HOSTED, User
from support.forwarder import Forwarder
from support.jobs import finish, page, start
from support.service import wait_until
from support.site import Page

HTML = "<title>Blue kettle</title><h1>Blue kettle</h1><p><i class='x'>steel, grade 7</i></p>"
RULES = {"fields": {"zork": {"value": "steel, grade 7", "selector": "i.x"}}}
ANSWER = json.dumps({"choices": [{"message": {"content": json.dumps(RULES)}}]})


@pytest.fixture
def model(new_site):
    endpoint = new_site()
    endpoint.fallback = ANSWER
    return endpoint


def hosted_with(model, credits):
    return HOSTED | {
        "TAMIS_SIGNUP_CREDITS": credits,
        "TAMIS_MODEL": "m",
        "TAMIS_MODEL_URL": model.url,
    }


def compile_for(user, site_name, **options):
    request = {"html": HTML, "fields": ["zork"], "compiler": "model", "timeoutMs": 120_000}
    return user.scrape(f"https://{site_name}.example/1", **request | options)


def test_fifty_compiles_on_five_credits_charge_exactly_five(serve, store, model):
    user = User(serve(**store, **hosted_with(model, "5")))
    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(lambda n: compile_for(user, f"s{n}"), range(50)))
    outcomes = Counter(
        r["error"]["code"] if "error" in r else r["meta"]["credits"] for r in replies
    )
    assert outcomes == {1: 5, "credits_required": 45}
    assert (user.credits, len(model.visits)) == (0, 5)

    paid = next(n for n, reply in enumerate(replies) if "data" in reply)
    assert compile_for(user, f"s{paid}")["meta"]["tier"] == "compiled"
    free = compile_for(user, "other", fields=["title", "zork"], compiler="auto")
    assert free["data"] == {"title": "Blue kettle", "zork": None}
    assert "credits" in str(free["warnings"])
    assert user.get("/v1/account/usage")["tokensSaved"] > 0


def test_only_the_leader_pays_and_a_failure_costs_nothing(serve, model):
    user = User(serve(**hosted_with(model, "5")))
    model.fallback = Page(ANSWER, delay=0.5)
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: compile_for(user, "one"), range(10)))
    assert sorted(reply["meta"]["credits"] for reply in replies) == [0] * 9 + [1]
    model.fallback = Page(status=401)
    assert compile_for(user, "two")["error"]["code"] == "model_failed"
    assert user.credits == 4


def test_kill_9_during_a_compile_loses_no_credit(serve, store, model):
    tamis, release = serve(**store, **hosted_with(model, "1")), Event()
    user = User(tamis)
    model.fallback = lambda _: release.wait(60) and ANSWER
    with ThreadPoolExecutor() as pool:
        pool.submit(compile_for, user, "one")
        wait_until(lambda: model.visits)
        tamis.restart()
    release.set()
    user.reconnect()
    assert user.credits == 1
    assert compile_for(user, "two")["meta"]["credits"] == 1
    assert user.credits == 0


def test_residential_fetches_are_charged_in_jobs_too_and_only_on_success(serve, site):
    site["/1"], site["/2"] = page("One"), page("Two")
    with Forwarder() as proxy:
        user = User(
            serve(**HOSTED, TAMIS_SIGNUP_CREDITS="10", TAMIS_PROXY_URL=f"http://{proxy.address}")
        )
        refused = user.with_scopes("scrape").scrape(site.url + "/1", country="de")
        assert refused["error"]["code"] == "forbidden"
        urls = [site.url + path for path in ("/1", "/2", "/gone")]
        job, _ = finish(user, start(user, "/v1/batches", urls=urls, scrape={"country": "de"}))
        assert (job["credits"], user.credits) == (0.1, Decimal("9.9"))
        site["/3"] = page("Three")
        lesson = [{"url": site.url + "/3", "data": {"name": "Three"}}]
        user.post("/v1/extractors", fields=["name"], pages=lesson, scrape={"country": "de"})
    spent = {row["tier"]: row["credits"] for row in user.get("/v1/account/usage")["usage"]}
    assert (spent["other"], sum(spent.values())) == (Decimal("0.05"), 10 - user.credits)


def test_fruitless_model_steps_are_free_counted_and_capped(serve, model):
    user = User(serve(**hosted_with(model, "5"), TAMIS_ACCOUNT_FREE_ATTEMPTS="2"))
    assert all("data" in compile_for(user, name) for name in "abc")
    model.fallback = json.dumps({"choices": [{"message": {"content": "No idea."}}]})
    codes = [compile_for(user, name)["error"]["code"] for name in "def"]
    assert (codes, user.credits) == (["cannot_extract", "cannot_extract", "forbidden"], 2)
    assert user.get("/v1/account/requests")["requests"][1]["tokens"] > 0
