"""A watch's page is live, says what its checks lost, and can change it."""

from threading import Event

from playwright.sync_api import expect

from support.console import press, product, visit
from support.service import run_cli, wait_until
from support.site import Page
from support.views import FIELDS, check_it_fits_a_phone, downloaded, teach


def watch(page, tamis, site, fields):
    page.goto(f"{tamis.url}/#/watches")
    press(page, "New watch")
    page.get_by_label("URL", exact=True).fill(f"{site.url}/")
    page.get_by_label("Fields").fill(fields)
    press(page, "Start watching")


def state(page):
    return page.locator(".figures .badge")


def test_it_is_live_and_its_plot_breaks_where_the_value_is_gone(page, tamis, site):
    site["/"] = product("Kettle", "47.82")
    teach(tamis, f"{site.url}/")
    watch(page, tamis, site, "title, price:number")
    expect(page.get_by_role("row", name="first reading")).to_contain_text("47.82")
    site["/"] = product("Kettle", "39.99")
    tamis.post(f"/v1/watches/{page.url.rpartition('/')[2]}/run")
    expect(page.locator(".change tbody td")).to_have_text(["price", "47.82", "39.99"])
    for content, label in (
        (product("Kettle", "").replace("£", "Sold out"), "empty field"),
        (Page("Gone", 404), "failing"),
        (product("Kettle", "41.00"), "active"),
    ):
        site["/"] = content
        press(page, "Check now")
        expect(state(page)).to_have_text(label)
    plot = page.get_by_role("img", name="price over time, from 47.82 to 41")
    expect(plot.locator(".dot")).to_have_count(3)
    assert len(plot.locator("polyline").get_attribute("points").split()) == 2
    assert len(downloaded(page, "CSV")[1]) == 6
    check_it_fits_a_phone(page)
    press(page, "Pause")
    expect(state(page)).to_have_text("paused")
    visit(page, "Watches")
    check_it_fits_a_phone(page)


def test_it_is_edited(page, tamis, site):
    site["/"] = product("Kettle", "47.82")
    watch(page, tamis, site, "title, price")
    expect(page.get_by_text("write it as price:number")).to_be_visible()
    first = page.url.partition("#")[2]
    press(page, "Edit")
    page.get_by_label("Check every").fill("0 9 * * 1-5")
    page.get_by_label("Alert only if").fill("title = Pot")
    page.get_by_label("Webhook").fill(f"{site.url}/hook")
    check_it_fits_a_phone(page)
    press(page, "Save")
    for said in ("0 9 * * 1-5", "title = Pot", "a webhook"):
        expect(page.locator(".settings")).to_contain_text(said)

    press(page, "Edit")
    page.get_by_label("Fields").fill("title, price:number")
    press(page, "Save")
    expect(page.get_by_role("img", name="price over time")).to_be_visible()
    expect(page.locator(".settings")).to_contain_text("0 9 * * 1-5")
    stored = tamis.http.get(f"/v1{first}").json()
    assert (stored["scrape"]["fields"]["price"], stored["hasWebhook"]) == ("number", True)


def test_check_now_tells_what_another_check_found(page, tamis, site):
    site["/"] = product("Kettle", "47.82")
    watch(page, tamis, site, "")
    expect(page.get_by_text("No changes yet")).to_be_visible()
    site["/"] = product("Kettle", "12.00")

    def after_another_check(route):
        tamis.http.post(route.request.url)
        route.continue_()

    page.route("**/run", after_another_check)
    press(page, "Check now")
    expect(page.locator(".toast")).to_have_text("It has changed")
    expect(page.locator(".diff ins")).to_have_text("+£12.00")


def test_cancel_leaves_no_watch(page, tamis, site):
    release = Event()
    site["/"] = lambda _: release.wait(60) and product("Kettle", "1")
    watch(page, tamis, site, "")
    press(page, "Cancel")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        release.set()
    assert site.url not in tamis.http.get("/v1/watches").text


def test_a_field_that_is_not_found_is_advised_on_in_the_consoles_terms(page, tamis, site):
    site["/"] = product("Kettle", "1")
    watch(page, tamis, site, "zork:integer")
    expect(page.get_by_role("alert")).to_contain_text("click the right values")
    page.get_by_role("alert").get_by_role("link", name="Open in playground").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_alerts_are_given_tested_and_never_shown_back(page, tamis, site, new_site):
    ntfy = new_site()
    site["/"], ntfy.fallback = product("Kettle", "47.82"), "{}"
    address = f"ntfy://127.0.0.1:{ntfy.port}/hush-topic?mode=private"
    page.goto(f"{tamis.url}/#/watches?url={site.url}/")
    page.get_by_label("Alerts").fill(address)
    press(page, "Send a test")
    expect(page.locator(".sent .good")).to_have_text("sent")
    press(page, "Start watching")
    expect(page.locator(".settings")).to_contain_text("ntfy")
    assert "hush-topic" not in page.content()
    site["/"], ntfy.fallback = product("Kettle", "39.99"), Page("Down", 500)
    press(page, "Send a test")
    expect(page.locator(".sent .bad")).to_have_text("failed")
    press(page, "Check now")
    log = f"/v1{page.url.partition('#')[2]}/deliveries"
    wait_until(lambda: any(one["attempts"] for one in tamis.http.get(log).json()["deliveries"]))
    page.reload()
    expect(page.get_by_text("The last alert did not reach ntfy")).to_be_visible()
    press(page, "Edit")
    page.get_by_label("Remove these alerts").check()
    press(page, "Save")
    expect(page.locator(".settings")).to_contain_text("nobody is told")
    expect(page.get_by_text("The last alert did not reach")).to_have_count(0)

    visit(page, "Jobs")
    press(page, "New batch")
    page.locator("[name=urls]").fill(site.url)
    page.get_by_text("When it ends").click()
    page.get_by_label("Alerts").fill(address)
    with page.expect_response("**/v1/batches") as started:
        press(page, "Start batch")
    assert started.value.json()["notifyTargets"]


def test_lost_secrets_are_said_and_given_again(page, serve, site):
    site["/"] = product("Kettle", "47.82")
    tamis = serve(TAMIS_SECRET_KEY="a" * 40)
    hook = {"url": f"{site.url}/hook"}
    made = tamis.post("/v1/watches", url=site.url, scrape={"fields": FIELDS}, webhook=hook).json()
    tamis.kill()
    tamis.env["TAMIS_SECRET_KEY"] = "b" * 40
    run_cli(tamis.home, "admin", "adopt-key", TAMIS_SECRET_KEY="b" * 40)
    page.goto(f"{tamis.restart().url}/#/watches/{made['id']}")
    expect(state(page)).to_have_text("secrets lost")
    press(page, "Edit")
    page.get_by_label("Webhook", exact=True).fill(hook["url"])
    press(page, "Save")
    expect(page.get_by_role("dialog", name="The webhook's signing secret")).to_be_visible()
    expect(state(page)).to_have_text("active")


def test_amounts_are_read_as_typed_and_a_code_is_not_one(page, tamis, site):
    site["/"] = product("SKU-1", "47.82")
    watch(page, tamis, site, "title, price")
    expect(page.get_by_text("write it as price:number")).to_be_visible()
    press(page, "Edit")
    expect(page.get_by_text("It is called at each change.")).to_be_visible()
    page.get_by_label("Fields").fill("title, price:number")
    page.get_by_label("Alert only if").fill("price < $40; price > 1,200; price < 39,99 €")
    press(page, "Save")
    for said in ("price < 40", "price > 1200", "price < 39.99"):
        expect(page.locator(".settings")).to_contain_text(said)


def test_an_unlikely_value_is_not_called_the_likeliest(page, tamis):
    page.goto(tamis.url)
    suggestions = {
        "a": [{"value": "no", "confidence": 0.04}],
        "b": [{"value": "yes", "confidence": 0.05}],
    }
    said = page.evaluate(
        """async (details) => {
          const app = document.querySelector("script[type=module]").src;
          const { teachingHelp } = await import(new URL("parts/widgets.js", app));
          return teachingHelp({ details }).flat().filter(Boolean).map((one) => one.textContent);
        }""",
        {"suggestions": suggestions},
    )
    assert said == ["The likeliest b: yes"]
