import pytest

from support.shop import PRODUCTS, Shop, classic, design, document, listing, modern, values

LOGIN = document('<h1>Sign in</h1><form><input name="u"><input type="password"></form>', "Sign in")
ABOUT = document("<h1>About us</h1><p>We have sold kitchen things since 1987.</p>", "About us")
STORY = document("<h1>Our story</h1><p>It began with one kettle and a market stall.</p>")
MISSING = document("<h1>Page not found</h1><p>Sorry.</p>", "404 Not Found")
TABLE = "<table><tr><th>Weight</th><td>1 kg</td></tr><tr><th>SKU</th><td>{sku}</td></tr></table>"


@pytest.fixture(params=["taught", "guessed"])
def shop(tamis, request):
    shop = Shop(tamis)
    first = shop.taught() if request.param == "taught" else None
    shop.id = shop.product(0)["meta"]["extractor"]["id"]
    assert first in (None, shop.id)
    return shop


def test_later_pages_only_run_the_rules(shop):
    for n in range(1, len(PRODUCTS)):
        reply = shop.product(n)
        assert (reply["data"], reply["meta"]["tier"]) == (values(n), "compiled")
    assert shop.extractor(shop.id)["version"] == 1


def test_two_layouts_alternate_with_one_heal(shop):
    healed = shop.product(1, modern)
    assert healed["data"] == values(1)
    assert (healed["meta"]["healed"], healed["meta"]["extractor"]["source"]) == (True, "memory")
    assert 0.5 < healed["provenance"]["price"]["confidence"] < 1
    for n in range(2, len(PRODUCTS)):
        for variant, page in enumerate((classic, modern)):
            reply = shop.product(n, page)
            assert (reply["data"], reply["meta"]["tier"]) == (values(n), "compiled")
            assert reply["meta"]["extractor"]["variant"] == variant
    assert shop.extractor(shop.id)["version"] == 2


@pytest.mark.parametrize("n", [0, 3], ids=["known page", "new page"])
@pytest.mark.parametrize(
    "prices",
    [
        '<del><p class="price">£99.00</p></del><p class="now">£{price}</p>',
        '<p class="price">Was £99.00</p><p class="amount">Now £{price}</p>',
        '<p class="price old">£99.00</p><p class="x1">£{price}</p>',
        '<div>RRP: <p class="price">£99.00</p></div><div>Our price: <b>£{price}</b></div>',
        '<div class="shipping">Delivery <p class="price">£4.99</p></div><p>£{price}</p>',
        '<aside><p class="price">£5.00</p></aside><span class="sale">£{price}</span>',
        '<p class="price" hidden>£99.00</p><strong>£{price}</strong>',
        '<p class="price">2 year warranty</p><p class="product-price">£{price}</p>',
        '<p class="price">£99.00</p><p class="sale-price">£{price}</p>',
    ],
)
def test_a_selector_left_on_a_decoy_is_healed(shop, prices, n):
    page = design(f'<article class="product"><h1>{{title}}</h1>{prices}{TABLE}</article>')
    assert shop.product(n, page).get("data") == values(n)
    assert shop.product(4, page)["data"] == values(4)
    assert shop.product(5)["data"] == values(5)


def test_a_remembered_price_that_has_become_the_old_one_is_not_trusted(shop):
    page = design(
        '<div class="item"><h1>{title}</h1><s class="a">£47.82</s> <b class="b">£{price}</b>'
        f"{TABLE}</div>"
    )
    assert shop.product(0, page, price="39.00")["data"]["price"] == 39


def test_rows_may_come_and_go(shop):
    page = classic(2).replace("<tr><th>SKU", "<tr><th>Batch</th><td>ZZ-0001</td></tr><tr><th>SKU")
    reply = shop.scrape("/p/2", page)
    assert (reply["data"], reply["meta"]["tier"]) == (values(2), "compiled")


@pytest.mark.parametrize(
    ("name", "gone", "instead"),
    [
        ("sku", "<th>SKU</th><td>TR-7302</td>", "<th>Batch</th><td>ZZ-0001</td>"),
        ("sku", "TR-7302", ""),
        ("price", '<p class="price">£31.00</p>', '<p class="note">Sold out</p>'),
        ("price", '<p class="price">£31.00</p>', "<p>Delivery from £3.95</p>"),
    ],
)
def test_an_absent_field_stays_null(shop, name, gone, instead):
    reply = shop.scrape("/p/2", classic(2).replace(gone, instead))
    assert reply["data"] == values(2) | {name: None}
    assert (reply["meta"]["unresolved"], reply["meta"]["healed"]) == ([], False)
    assert shop.extractor(shop.id)["version"] == 1


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/p/3", LOGIN),
        ("/p/3", MISSING),
        ("/about", ABOUT),
        ("/our-story", STORY),
        ("/", listing(range(4))),
        ("/kitchen", listing(range(4))),
    ],
    ids=["login", "error", "about", "story", "home", "category"],
)
def test_another_kind_of_page_changes_nothing(shop, tamis, path, page):
    assert shop.scrape(path, page)["error"]["code"] == "cannot_extract"
    assert shop.extractor(shop.id)["version"] == 1
    assert shop.product(1)["meta"]["tier"] == "compiled"

    unseen = Shop(tamis)
    assert unseen.scrape(path, page)["error"]["code"] == "cannot_extract"
    assert unseen.product(1)["data"] == values(1)


def redesigned(n):
    return design(
        f'<div class="v{"abcdefghijkl"[n]}"><h1>{{title}}</h1>'
        f'<i class="cost-{"abcdefghijkl"[n]}">£{{price}}</i>{TABLE}</div>'
    )


def test_the_heal_budget(shop):
    replies = [shop.product(n, redesigned(n)) for n in range(1, 5)]
    assert [reply["meta"]["healed"] for reply in replies[:3]] == [True] * 3
    assert replies[3]["error"]["code"] == "heal_limit"
    assert "tamis teach" in replies[3]["error"]["message"]
    assert shop.product(5, redesigned(2))["data"] == values(5)
    assert shop.product(6)["data"] == values(6)


def test_healing_can_be_forbidden(serve):
    shop = Shop(serve(TAMIS_HEALS_PER_DAY="0"))
    shop.taught()
    assert shop.product(1, modern)["error"]["code"] == "heal_limit"
    assert shop.product(1)["data"] == values(1)


def test_the_ninth_variant_displaces_a_guess_and_never_a_lesson(serve):
    shop = Shop(serve(TAMIS_HEALS_PER_DAY="20"))
    id = shop.taught()
    for n in range(10):
        assert shop.product(n % 7, redesigned(n))["data"] == values(n % 7)
    sources = [variant["source"] for variant in shop.extractor(id)["variants"]]
    assert sources == ["examples"] + ["memory"] * 7


def test_fields_with_meaningless_names_heal_from_memory(tamis):
    shop = Shop(tamis, ["a", "b"])
    before = design('<div><p class="x">{sku}</p><p class="y">{title}</p></div>')
    after = design('<ul><li class="q">{title}</li><li class="r">{sku}</li></ul>')
    shop.teach(("/p/0", before(0), {"a": "KT-1040", "b": "Blue kettle"}))
    shop.product(1, before)
    assert shop.product(1, after)["data"] == {"a": "TP-2211", "b": "Stoneware teapot"}
    assert shop.product(2, after)["data"] == {"a": "TR-7302", "b": "Walnut tray"}


def test_stale_linked_data_loses_to_the_price_shown(tamis):
    def page(n, stale=None):
        title, price, _ = PRODUCTS[n]
        data = f'{{"@type":"Product","name":"{title}","offers":{{"price":"{stale or price}"}}}}'
        return classic(n).replace("</head>", f'<script type="application/ld+json">{data}</script>')

    taught, guessed = Shop(tamis), Shop(tamis)
    taught.teach(("/p/0", page(0), values(0)))
    for shop in (taught, guessed):
        assert shop.scrape("/p/1", page(1, "88.00"))["data"] == values(1)


def test_an_unresolved_field_is_tried_again(tamis):
    shop = Shop(tamis)
    for n in range(6):
        reply = shop.scrape(f"/p/{n}", classic(n).replace("<th>SKU</th>", "<th>Shelf</th>"))
        assert (reply["meta"]["unresolved"], reply["data"]["sku"]) == (["sku"], None)
    reply = shop.product(6)
    assert (reply["data"], reply["meta"]["unresolved"]) == (values(6), [])


NAMED = '<h1 class="name">{title}</h1><b class="price">£{price}</b><b class="sku">{sku}</b>'


@pytest.mark.parametrize(
    "after",
    [
        '<div class="top"><h1>Spring sale</h1></div>' + NAMED.replace("h1", "h2"),
        '<div class="promo"><h1 class="name">Spring sale</h1><b class="price">£5.00</b></div>'
        '<h2 class="product-title">{title}</h2><i class="amount">£{price}</i>'
        '<b class="sku">{sku}</b>',
    ],
    ids=["a banner's heading", "a banner's price"],
)
def test_old_names_on_other_things(tamis, after):
    shop = Shop(tamis)
    shop.teach(("/p/0", design(NAMED)(0), values(0)))
    for n in (1, 2):
        assert shop.product(n, design(after))["data"] == values(n)


def test_swapped_classes_are_healed(tamis):
    shop = Shop(tamis)
    shop.teach(("/p/0", design(NAMED)(0), values(0)))
    after = design(
        '<h1 class="name">{title}</h1><b class="sku">£{price}</b><b class="price">{sku}</b>'
    )
    for n in (1, 2):
        assert shop.product(n, after)["data"] == values(n)


def test_a_notice_at_a_products_address_is_no_product(shop):
    notice = document("<h1>We will be back soon</h1><p>The shop is being painted.</p>")
    assert shop.scrape("/p/3", notice)["error"]["code"] == "cannot_extract"
