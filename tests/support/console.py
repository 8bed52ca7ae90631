"""Steps in the console, and pages to take them on."""

from playwright.sync_api import expect


def product(name, price, brand="Marlowe"):
    return f"""<!doctype html><html lang="en"><title>{name}</title>
    <nav><a href="/">Home</a></nav><main><h1>{name}</h1><p class="price">£{price}</p>
    <p>It is <em>made to last</em>, and every part of it can be washed by hand.</p>
    <table><tr><th>Brand</th><td>{brand}</td></tr><tr><th>Origin</th><td>Wales</td></tr></table>"""


def catalogue(*names):
    items = "".join(
        f'<li class="item"><h3><a href="/p/{at}">{name}</a></h3><p class="cost">£{at}.50</p></li>'
        for at, name in enumerate(names, 1)
    )
    return f"<!doctype html><title>Shop</title><main><h1>Shop</h1><ul>{items}</ul></main>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    return page.get_by_role("tabpanel", name=name, exact=True)


def visit(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def preview(page):
    return page.frame_locator("iframe[title='Page preview']")


def run(page, url):
    page.get_by_label("URL", exact=True).fill(url)
    press(page, "Run")
    expect(page.locator(".receipt .tier")).to_be_visible()


def pick(page, text, name, take=None):
    preview(page).get_by_text(text, exact=True).click()
    if take:
        page.get_by_label("Take").select_option(take)
    page.locator(".picker [name=name]").fill(name)
    press(page, "Add field")
