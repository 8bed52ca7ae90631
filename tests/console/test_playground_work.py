"""Work that outlasts a reload, stored extractors, and jobs by pointing."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support.console import catalogue, pick, press, preview, product, run, tab
from support.members import LOG_OUT, PASSWORD, USERNAME, Members
from support.playground import data, taught
from support.service import Service, wait_until
from support.site import Page


@pytest.fixture
def page(page, tamis):
    page.goto(tamis.url)
    return page


def test_work_outlasts_a_reload_a_failed_url_and_a_page_that_shifts(page, site):
    site["/"] = Page(product("Blue kettle", "47.82"), headers={"Cache-Control": "no-store"})
    run(page, f"{site.url}/")
    pick(page, "Blue kettle", "title")
    page.get_by_label("URL", exact=True).fill(f"{site.url}/gone")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("404")
    visits = len(site.visits)
    page.reload()
    expect(page.get_by_label("URL", exact=True)).to_have_value(f"{site.url}/gone")
    pick(page, "Marlowe", "maker")
    assert len(site.visits) == visits
    site["/"] = product("Blue kettle", "47.82").replace("<nav>", "<p>Sale on!</p><nav>")
    taught(page)
    assert data(page) == {"title": "Blue kettle", "maker": "Marlowe"}


def test_work_outlasts_a_sign_in_that_expired(page, tmp_path):
    key = "k" * 40

    def sign_in():
        page.locator("input").fill(key)
        page.keyboard.press("Enter")

    with Service(tmp_path / "home", TAMIS_API_KEY=key) as service:
        page.goto(service.url)
        sign_in()
        press(page, "Try a product page")
        pick(page, "Marlowe", "maker")
        page.evaluate("localStorage.setItem('tamis.key', 'lapsed')")
        page.reload()
        press(page, "Teach extractor")
        expect(page.locator(".gate")).to_be_visible()
        sign_in()
        taught(page)
        assert data(page) == {"maker": "Marlowe"}


def test_a_file_too_large_to_keep_is_asked_for_again(page, tmp_path):
    saved = tmp_path / "large.html"
    saved.write_text(product("Blue kettle", "47.82") + f"<!--{'x' * 5_000_000}-->")
    page.locator("[type=file]").set_input_files(saved)
    pick(page, "Marlowe", "maker")
    page.reload()
    expect(page.get_by_text("large.html is too large")).to_be_visible()
    page.locator("[type=file]").set_input_files(saved)
    expect(preview(page).locator("[data-field=maker]")).to_have_text("Marlowe")


def test_a_stored_extractor_is_offered_and_opens_from_a_link(page, tamis, site):
    site["/a"], site["/b"] = product("Blue kettle", "47.82"), product("Teapot", "9.50", "Oake")
    fields = {"cost": "number", "maker": {"properties": {"name": {"type": "string"}}}}
    example = {"url": f"{site.url}/a", "data": {"cost": 47.82, "maker": {"name": "Marlowe"}}}
    made = tamis.http.post("/v1/extractors", json={"fields": fields, "pages": [example]}).json()
    run(page, f"{site.url}/a")
    press(page, "Use cost, maker")
    expect(page.locator(".record")).to_contain_text("Marlowe")

    query = urlencode({"url": f"{site.url}/b", "extractor": made["id"]})
    page.goto(f"{tamis.url}/#/playground?{query}")
    expect(page.get_by_text("to extract cost, maker")).to_be_visible()
    press(page, "Run")
    pick(page, "Wales", "maker.name")
    taught(page)
    assert data(page) == {"cost": 9.5, "maker": {"name": "Wales"}}
    assert tamis.http.get(f"/v1/extractors/{made['id']}").json()["version"] == 2


def results(page, tamis):
    page.wait_for_url(re.compile("#/jobs/."))
    job = f"/v1/jobs/{page.url.rpartition('/')[2]}"
    wait_until(lambda: tamis.http.get(job).json()["status"] not in ("queued", "running"))
    return tamis.http.get(f"{job}/results").json()["results"]


def test_a_job_is_made_by_pointing_behind_a_login(page, tamis, site):
    members, names = Members(site), ["Kettle", "Teapot", "Grinder", "Caddy", "Scale", "Trivet"]
    pages = {f"/p/{n}": product(name, f"{n}.50", f"Maker {n}") for n, name in enumerate(names, 1)}
    pages["/list"] = catalogue(*names[:3]) + '<a rel="next" href="/list?page=2">Next</a>'
    pages["/list?page=2"] = re.sub(
        r"/p/(\d)", lambda m: f"/p/{int(m[1]) + 3}", catalogue(*names[3:])
    )
    site.fallback = lambda visit: (
        Page(pages[visit.path] + LOG_OUT)
        if members.knows(visit) and visit.path in pages
        else members.answer(visit)
    )
    press(page, "Options")
    page.get_by_label("Log in first").check()
    page.get_by_label("Login page").fill(members.login["url"])
    page.get_by_label("Username").fill(USERNAME)
    page.get_by_label("Password").fill(PASSWORD)
    run(page, f"{site.url}/list")
    page.get_by_role("radio", name="List").check()
    pick(page, "Kettle", "name")
    preview(page).get_by_text("Teapot").click()
    taught(page)
    press(page, "Open an item")
    pick(page, "Maker 1", "maker")
    assert all("s3cret" not in tab(page, one).inner_text() for one in ("curl", "Python", "CLI"))
    assert "s3cret" not in json.dumps(page.evaluate("[{...sessionStorage}, {...localStorage}]"))

    page.reload()
    press(page, "Run it all")
    expect(page.get_by_role("alert")).to_contain_text("A reload forgets the password")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Run it all")
    press(page, "Start job")
    found = sorted(results(page, tamis), key=lambda result: result["url"])
    assert [result["data"] for result in found] == [
        {"name": name, "maker": f"Maker {n}"} for n, name in enumerate(names, 1)
    ]


def test_a_job_can_keep_to_one_page_and_follow_a_taught_link(page, tamis, site):
    site["/"] = catalogue("Kettle", "Teapot", "Caddy") + '<a rel="next" href="/2">Next</a>'
    site.fallback = lambda visit: Page(product("Ware", "1.50", f"Maker {visit.path[-1]}"))
    run(page, f"{site.url}/")
    page.get_by_role("radio", name="List").check()
    pick(page, "Kettle", "page", take="Link")
    preview(page).get_by_text("Teapot").click()
    taught(page)
    page.get_by_label("The link to each item").select_option("page")
    press(page, "Open an item")
    pick(page, "Maker 1", "maker")
    taught(page)
    press(page, "Back to the list")
    press(page, "Open an item")
    expect(page.locator(".record")).to_contain_text("Maker 1")
    press(page, "Run it all")
    page.get_by_label("Follow the list's next pages").uncheck()
    press(page, "Start job")
    makers = sorted(result["data"]["maker"] for result in results(page, tamis))
    assert makers == ["Maker 1", "Maker 2", "Maker 3"]


def test_an_items_clicks_outlast_the_way_back_and_join_the_job(page, tamis, site):
    site["/"] = catalogue("Kettle", "Teapot", "Caddy", "Scale").replace(' href="/p/4"', "")
    site.fallback = lambda visit: Page(product("Ware", "1.50", f"Maker {visit.path[-1]}"))
    run(page, f"{site.url}/")
    page.get_by_role("radio", name="List").check()
    pick(page, "Kettle", "name")
    preview(page).get_by_text("Teapot").click()
    taught(page)
    press(page, "Open an item")
    pick(page, "Maker 1", "ref")
    press(page, "Back to the list")
    expect(page.locator(".item-fields")).to_contain_text("ref")
    page.reload()
    press(page, "Open an item")
    expect(page.locator(".example")).to_have_text(["Maker 1"])
    press(page, "Back to the list")
    expect(page.locator(".item-fields")).to_be_visible()
    press(page, "Run it all")
    press(page, "Start job")
    found = {(one.get("data") or {}).get("ref") for one in results(page, tamis)}
    assert found >= {"Maker 1", "Maker 2", "Maker 3"}
    expect(page.get_by_text("run it all by that field").first).to_be_visible()
