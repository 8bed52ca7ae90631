"""The type that the trained classifier gives to small pages."""

import pytest

from support.shop import classic, document, listing, modern
from tamis.compiler.index.page import PageIndex
from tamis.compiler.scoring.page_type import WEIGHTS, page_type
from tamis.page.document import Page
from tamis.page.source import Source

ROWS = "<tr><td>{sku}</td><td>{title}</td><td>£{price}</td></tr>"
TABLE = "<table><thead><tr><th>SKU</th><th>Name</th><th>Price</th></tr></thead>{}</table>"
TILES = '<div class="t"><b class="c">£{price}</b><a href="/p/{n}">{title}</a><i>{sku}</i></div>'
FLAT = "<h3>{title}</h3><p>Price: £{price}</p><p>SKU: {sku}</p>"
TERMS = "<dt>{title}</dt><dd><b>£{price}</b> <i>{sku}</i></dd>"
POPULAR = '<ul class="results"></ul><h2>Popular</h2><div>{}</div>'
CART = "<p>Your cart is empty</p>"

PAGES = {
    "record": [
        ("/p/1", classic(1)),
        ("/p/1", modern(1)),
        (None, classic(1)),
        ("/p/1", document("<h1>Blue kettle</h1><p>£47.82</p>")),
        ("/kettle", document("<h1>Blue kettle</h1><p>KT-1040</p>")),
        ("/p/1", document('<h1>Thing</h1><div class="q1">one</div><div class="q2">two</div>')),
        ("/p/1", classic(1).replace("</header>", f"{CART}</header>")),
        ("/p/1", classic(1).replace("</main>", "<p>No reviews found.</p></main>")),
    ],
    "list": [
        ("/", listing(range(4))),
        ("/kitchen", listing(range(4))),
        ("/kitchen?page=2", listing(range(2))),
        ("/kitchen", listing(range(4), ROWS, TABLE)),
        ("/kitchen", listing(range(4), TILES, "{}")),
        ("/kitchen", listing(range(4), FLAT, "{}")),
        ("/kitchen", listing(range(4), TERMS, "<dl>{}</dl>")),
        ("/kitchen", listing(range(4)).replace("</header>", f"{CART}</header>")),
        ("/kitchen", listing(range(4)).replace("</main>", f"<div>{CART}</div></main>")),
    ],
    "empty": [
        ("/kitchen?page=9", listing([])),
        ("/kitchen", listing([], ROWS, TABLE)),
        ("/kitchen", document("<h1>Kitchen</h1><p>No products match your search.</p>")),
        ("/kitchen?page=9", document("<h1>Kitchen</h1><p>Come back tomorrow.</p>")),
        ("/kitchen?page=9", listing([5, 6], TILES, POPULAR)),
        ("/suche?q=x", document("<h1>Suche</h1><p>Keine Ergebnisse.</p>", lang="de")),
    ],
    "other": [
        ("/p/3", document('<h1>Sign in</h1><form><input type="password"></form>', "Sign in")),
        ("/p/3", document("<h1>Page not found</h1><p>Sorry.</p>", "404 Not Found")),
        ("/p/3", document("<h1>We will be back soon</h1><p>The shop is being painted.</p>")),
        ("/about", document("<h1>About us</h1><p>We have sold kitchen things since 1987.</p>")),
        ("/our-story", document("<h1>Our story</h1><p>It began with one kettle.</p>")),
        ("/about", document(f"<h1>About us</h1><p>We sell pots.</p><aside>{CART}</aside>")),
    ],
}


def types_of(path: str | None, html: str) -> dict[str, float]:
    url = path and f"https://shop.example{path}"
    return page_type(PageIndex(Page(Source(html.encode(), "text/html; charset=utf-8", url))))


@pytest.mark.parametrize(
    ("kind", "number"), [(kind, n) for kind, pages in PAGES.items() for n in range(len(pages))]
)
def test_the_type_of_a_small_page(kind: str, number: int) -> None:
    assert types_of(*PAGES[kind][number])[kind] > 0.6


@pytest.mark.parametrize("html", ["", "<h1></h1>", "text", "<table><tr><td></table>"])
def test_any_page_has_probabilities(html: str) -> None:
    found = types_of(None, html)
    assert list(found) == ["record", "list", "empty", "other"]
    assert sum(found.values()) == pytest.approx(1)


def test_the_weights_are_small() -> None:
    assert WEIGHTS.stat().st_size < 100_000
