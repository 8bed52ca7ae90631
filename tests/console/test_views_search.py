"""Several engines, fused in the console."""

from playwright.sync_api import expect

from support.engines import answer_from, duckduckgo, mirrors, mwmbl
from support.site import Page
from support.views import check_it_fits_a_phone

BOTH, ONE, LATE = (f"https://tea.example/{name}" for name in ("both", "one", "late"))


def test_the_latest_search_is_shown_and_outlives_a_reload(page, serve, site):
    def by_query(visit):
        return Page(mwmbl(LATE) if "slow" in visit.path else mwmbl(ONE, BOTH))

    replies = {"mwmbl": by_query, "duckduckgo": duckduckgo(BOTH), "bing": Page("", 500)}
    site.fallback = answer_from(replies)
    tamis = serve("--ephemeral", TAMIS_SEARCH_ENGINES=",".join(replies), **mirrors(site))
    page.goto(f"{tamis.url}/#/search")
    held = []
    page.route(
        "**/v1/search", lambda r: held.append(r) if "slow" in r.request.post_data else r.continue_()
    )
    page.get_by_label("Where").select_option("all")
    for query in ("slow kettle", "kettle"):
        page.get_by_label("Query").fill(query)
        page.keyboard.press("Enter")
    addresses = page.locator(".hits small")
    expect(addresses).to_have_text(["tea.example/both", "tea.example/one"])
    sources = page.locator(".hits li").first.locator(".badge").all_inner_texts()
    assert sorted(sources) == ["duckduckgo", "mwmbl"]
    page.get_by_text("3 engines").click()
    expect(page.get_by_role("row", name="bing").locator(".badge")).not_to_have_text("ok")
    with page.expect_response("**/v1/search/engines"):
        held[0].continue_()
    expect(addresses).to_have_text(["tea.example/both", "tea.example/one"])
    check_it_fits_a_phone(page)
    page.reload()
    expect(page.get_by_label("Query")).to_have_value("kettle")
    expect(addresses.first).to_have_text("tea.example/both")
