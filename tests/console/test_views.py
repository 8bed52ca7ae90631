import csv
import json
from threading import Event

from playwright.sync_api import expect

from support.accounts import HOSTED, PASSWORD
from support.console import press, product, run, tab, visit
from support.engines import answer_from, mirrors, mwmbl
from support.site import Page


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, f"Download {name}")
    return download.value.path().read_text("utf-8-sig").splitlines()


def test_a_crawl_shows_its_progress_and_is_downloaded(page, tamis, site):
    release = Event()
    site["/"] = product("=1+1", "1") + '<a href="/slow">Slow</a> <a href="/gone">Gone</a>'
    site["/slow"] = lambda _: release.wait(60) and product("Teapot", "2")
    page.goto(f"{tamis.url}/#/jobs")
    press(page, "New crawl")
    page.get_by_label("Start URL").fill(f"{site.url}/")
    page.get_by_label("Fields").fill("price:money")
    press(page, "Start crawl")
    expect(page.get_by_role("alert")).to_contain_text("the type must be one of")
    page.get_by_label("Fields").fill("")
    press(page, "Start crawl")
    expect(page.get_by_role("cell", name="=1+1")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text("running")
    release.set()
    expect(page.locator(".figures .badge")).to_have_text("completed")
    expect(page.locator("tbody tr")).to_have_count(3)
    assert len([json.loads(line)["url"] for line in downloaded(page, "JSON Lines")]) == 3
    titles = {row["title"] for row in csv.DictReader(downloaded(page, "CSV"))}
    assert titles == {"'=1+1", "Teapot", ""}
    page.get_by_role("row", name="Teapot").get_by_role("button", name="View").click()
    expect(page.frame_locator("iframe").locator("em")).to_have_text("made to last")
    press(page, "Close")

    visit(page, "Jobs")
    press(page, "New batch")
    page.get_by_label("URLs", exact=True).fill(f"{site.url}/\r\n\r\n {site.url}/slow \n")
    press(page, "Start batch")
    expect(page.locator(".progress")).to_have_text("2 of 2")
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Jobs")


def test_a_watch_shows_diffs_and_plots_a_number(page, tamis, site):
    def watch(fields):
        visit(page, "Watches")
        press(page, "New watch")
        page.get_by_label("URL", exact=True).fill(f"{site.url}/")
        page.get_by_label("Fields").fill(fields)
        press(page, "Start watching")
        expect(page.get_by_text("No changes yet")).to_be_visible()

    page.goto(tamis.url)
    site["/"] = product("Kettle", "47.82")
    watch("title, price:number")
    site["/"] = product("Kettle", "39.99")
    press(page, "Check now")
    expect(page.locator(".change tbody td")).to_have_text(["price", "47.82", "39.99"])
    expect(page.get_by_role("img", name="price over time, from 47.82 to 39.99")).to_be_visible()
    press(page, "Pause")
    expect(page.locator(".figures")).to_contain_text("paused")
    watch("")
    site["/"] = product("Kettle", "12.00")
    press(page, "Check now")
    expect(page.locator(".diff ins")).to_have_text("+£12.00")


def test_a_key_is_asked_for_and_a_search_leads_to_the_playground(page, serve, site, new_site):
    engines = new_site()
    engines.fallback = answer_from({"mwmbl": mwmbl(f"{site.url}/", text="<img src=x> tea")})
    site["/"] = product("Kettle", "1")
    settings = {"TAMIS_API_KEY": "open sesame 1234", "TAMIS_SEARCH_ENGINES": "mwmbl"}
    tamis = serve("--ephemeral", **settings, **mirrors(engines))
    page.goto(tamis.url)
    page.get_by_label("API key").fill("a guess")
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("does not know this key")
    page.get_by_label("API key").fill("open sesame 1234 ")
    press(page, "Continue")
    for name in ("Extractors", "Jobs", "Watches", "Search"):
        visit(page, name)
        expect(page.locator(".empty")).to_be_visible()
    page.keyboard.type("kettle\n")
    expect(page.get_by_role("link", name="Kettle guide")).to_have_attribute("href", f"{site.url}/")
    page.get_by_role("link", name="Open in playground").click()
    expect(tab(page, "curl")).to_contain_text("Bearer $TAMIS_API_KEY")
    assert "sesame" not in page.content()

    page.goto(f"{tamis.url}/#/playground?url={site.url}/planted")
    expect(page.get_by_label("URL", exact=True)).to_have_value(f"{site.url}/planted")
    page.goto(f"{tamis.url}/#/jobs/none")
    expect(page.get_by_role("alert")).to_contain_text("Not found")
    assert not site.hits("/planted")
    stranger = {"Authorization": "Bearer wrong"}
    assert tamis.http.post("/v1/console/page", json={}, headers=stranger).status_code == 401
    assert tamis.http.get("/console/..%2Fpreview.py").status_code == 404


def test_hosted_mode_from_registering_to_paying(page, serve, site, new_site):
    stripe = new_site()
    session = json.dumps({"id": "cus_1", "url": f"{stripe.url}/pay"})
    stripe.fallback = Page(session, headers={"Content-Type": "application/json"})
    stripe["/pay"], site["/"] = "<h1>Pay here</h1>", product("Kettle", "1")
    tamis = serve(
        **HOSTED,
        TAMIS_STRIPE_KEY="sk_test_loopback",
        TAMIS_STRIPE_WEBHOOK_SECRET="whsec_for_tests",
        TAMIS_STRIPE_PLANS=json.dumps({"pack": {"price": "price_pack", "credits": 100}}),
        TAMIS_STRIPE_URL=stripe.url,
    )

    def enter(way, password):
        form = tab(page, way)
        form.get_by_label("Email").fill("ada@mail.example")
        form.get_by_label("Password").fill(password)
        press(page, way)

    def status_with(key):
        return tamis.http.get("/v1/jobs", headers={"Authorization": f"Bearer {key}"}).status_code

    page.goto(tamis.url)
    enter("Create account", PASSWORD)
    assert status_with(page.locator("dialog pre").inner_text()) == 200
    press(page, "Continue")
    run(page, f"{site.url}/")
    visit(page, "API keys")
    press(page, "New key")
    page.get_by_label("Name").fill("robot")
    press(page, "Create key")
    key = page.locator("dialog pre").inner_text()
    assert status_with(key) == 200
    page.keyboard.press("Escape")
    press(page, "Revoke robot")
    press(page, "Revoke")
    expect(page.get_by_role("row", name="robot")).to_have_count(0)
    assert status_with(key) == 401
    visit(page, "Requests")
    expect(page.get_by_role("row").last).to_contain_text(f"127.0.0.1:{site.port}/")
    visit(page, "Usage")
    expect(page.locator(".bars .read[title$=': 1 read']")).to_be_visible()

    page.set_viewport_size({"width": 360, "height": 700})
    for name in page.get_by_role("navigation").get_by_role("link").all_inner_texts():
        visit(page, name)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    press(page, "Switch theme")
    expect(page.locator("body")).not_to_have_css("background-color", light)

    login = page.evaluate("localStorage.getItem('tamis.key')")
    press(page, "Sign out")
    enter("Sign in", "not the password")
    expect(page.get_by_role("alert")).to_be_visible()
    assert status_with(login) == 401
    enter("Sign in", PASSWORD)
    visit(page, "Billing")
    press(page, "Buy pack")
    expect(page.get_by_role("heading", name="Pay here")).to_be_visible()
