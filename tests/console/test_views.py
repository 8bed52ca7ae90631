from playwright.sync_api import expect

from support.accounts import HOSTED, PASSWORD
from support.console import press, product, run, tab, visit
from support.engines import answer_from, mirrors, mwmbl
from support.payments import Stripe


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
    site["/"] = product("Kettle", "1")
    tamis = serve(**HOSTED, **Stripe(new_site()).settings)

    def enter(way, password):
        form = tab(page, way)
        form.get_by_label("Email").fill("ada@mail.example")
        for box in form.locator("[type=password]").all():
            box.fill(password)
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
