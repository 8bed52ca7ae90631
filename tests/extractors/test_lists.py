import pytest
import turbohtml

from support.shop import Shop, document, listing, values

ROWS = "<tr><td>{sku}</td><td>{title}</td><td>£{price}</td></tr>"
TABLE = "<table><thead><tr><th>SKU</th><th>Name</th><th>Price</th></tr></thead>{}</table>"
TILES = '<div class="t"><b class="c">£{price}</b><a href="/p/{n}">{title}</a><i>{sku}</i></div>'
DESIGNS = {
    "cards": {},
    "table": {"card": ROWS, "around": TABLE},
    "terms": {
        "card": '<dt>{title}</dt><dd><b class="price">£{price}</b> <i class="sku">{sku}</i></dd>',
        "around": "<dl>{}</dl>",
    },
    "two rows": {
        "card": '<tr class="head"><td><a href="/p/{n}">{title}</a></td></tr>'
        '<tr><td><span class="price">£{price}</span> <span class="sku">{sku}</span></td></tr>',
        "around": "<table>{}</table>",
    },
    "flat": {"card": "<h3>{title}</h3><p>Price: £{price}</p><p>SKU: {sku}</p>", "around": "{}"},
}


def records(numbers):
    return [values(n) for n in numbers]


@pytest.fixture(params=["taught", "guessed"])
def start(tamis, request):
    def start(**design):
        shop, first = Shop(tamis, list=True), listing(range(4), **design)
        if request.param == "taught":
            shop.teach(("/kitchen?page=1", first, records([1])))
        reply = shop.scrape("/kitchen?page=1", first)
        assert reply.get("data") == records(range(4))
        shop.id = reply["meta"]["extractor"]["id"]
        return shop

    return start


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_later_pages_of_any_length(start, design):
    shop = start(**design)
    for page, numbers in enumerate([(4, 5, 6), (6,), (0, 2)], 2):
        html = listing(numbers, **design)
        reply = shop.scrape(f"/kitchen?page={page}", html)
        assert (reply["data"], reply["meta"]["tier"]) == (records(numbers), "compiled")
        for record, receipt in zip(reply["data"], reply["provenance"], strict=True):
            (element,) = turbohtml.parse(html).select(receipt["sku"]["selector"])
            assert record["sku"] in element.text


@pytest.mark.parametrize(
    "page",
    [
        listing([]),
        document("<h1>Kitchen</h1><p>No products match your search.</p>"),
        document("<h1>Kitchen</h1><p>Come back tomorrow.</p>"),
        listing([5, 6], TILES, '<ul class="results"></ul><h2>Popular</h2><div>{}</div>'),
    ],
    ids=["bare", "said", "unsaid", "suggestions"],
)
def test_an_empty_list_changes_nothing(start, page):
    shop = start()
    reply = shop.scrape("/kitchen?page=9", page)
    assert (reply["data"], reply["meta"]["empty"], reply["meta"]["healed"]) == ([], True, False)
    assert shop.extractor(shop.id)["version"] == 1


def test_a_page_that_is_no_list_is_not_an_empty_one(start):
    about = document("<h1>About us</h1><p>We have sold kitchen things since 1987.</p>")
    assert start().scrape("/about", about)["error"]["code"] == "cannot_extract"


@pytest.mark.parametrize("numbers", [range(4), range(4, 7)], ids=["known", "new"])
@pytest.mark.parametrize(
    "design",
    [
        DESIGNS["table"],
        {"card": TILES, "around": '<div class="grid">{}</div>'},
        {
            "card": '<li class="card"><h3><a href="/p/{n}">{title}</a></h3>'
            '<del><span class="price">£9{n}.00</span></del><span class="now">£{price}</span>'
            '<span class="sku">{sku}</span></li>'
        },
    ],
    ids=["table", "tiles", "decoy"],
)
def test_a_redesigned_list_heals(start, design, numbers):
    shop = start()
    reply = shop.scrape("/kitchen?page=1", listing(numbers, **design))
    is_sale = "<del>" in design["card"]
    assert (reply.get("data"), reply["meta"]["healed"]) == (records(numbers), not is_sale)
    assert shop.scrape("/kitchen?page=2", listing([5, 1]))["data"] == records([5, 1])


def test_columns_may_change_places(start):
    shop = start(**DESIGNS["table"])
    swapped = listing(
        [4, 5],
        "<tr><td>{title}</td><td>£1.00</td><td>£{price}</td><td>{sku}</td></tr>",
        "<table><tr><th>Name</th><th>Tax</th><th>Price</th><th>SKU</th></tr>{}</table>",
    )
    assert shop.scrape("/kitchen?page=2", swapped)["data"] == records([4, 5])


def test_a_record_that_lacks_a_field_does_not_borrow_its_neighbours(start):
    page = listing([4, 5, 6]).replace('<span class="price">£26.75</span>', "")
    prices = [record["price"] for record in start().scrape("/kitchen?page=2", page)["data"]]
    assert prices == [18.4, None, 54.1]


def test_with_no_fields_the_columns_are_named(tamis):
    table = Shop(tamis, None, list=True).scrape("/a", listing([0, 1], **DESIGNS["table"]))
    assert table["data"][0] == {"SKU": "KT-1040", "Name": "Blue kettle", "Price": "£47.82"}
    shop = Shop(tamis, None, list=True)
    first = {"title": "Blue kettle", "url": f"{shop.url}/p/0", "price": "£47.82", "sku": "KT-1040"}
    assert shop.scrape("/a", listing(range(3)))["data"][0] == first
    assert shop.scrape("/b", listing([4, 0]))["data"][1] == first
    other = shop.scrape("/c", listing([0, 1], **DESIGNS["table"]))
    assert "Blue kettle" in other["data"][0].values()


def test_records_in_json(tamis):
    body = '{"page": 1, "items": [{"name": "Dune", "price": 9.5}, {"name": "Emma", "price": 4}]}'
    expected = [{"title": "Dune", "price": 9.5}, {"title": "Emma", "price": 4}]
    page = document(f'<h1>Books</h1><script type="application/json">{body}</script>')
    taught, guessed = (Shop(tamis, {"title": "string", "price": "number"}, list=True) for _ in "ab")
    taught.teach(("/books", page, expected[:1]))
    assert taught.scrape("/books", page)["data"] == expected
    assert guessed.scrape("/books", page)["data"] == expected


@pytest.mark.parametrize(
    "offer",
    [
        '<span class="price"><del>£99.00</del> <ins>£31.00</ins></span>',
        '<del><span class="price">£99.00</span></del> <span class="price">£31.00</span>',
        '<s>£99.00</s> <span class="sale-price">£31.00</span>',
        '<span class="price old">£99.00</span> <span class="price">£31.00</span>',
    ],
)
def test_a_record_on_sale_gives_its_new_price(tamis, start, offer):
    page = listing(range(5)).replace('<span class="price">£31.00</span>', offer)
    taught, guessed = Shop(tamis, list=True), Shop(tamis, list=True)
    taught.teach(("/kitchen", page, records([0])))
    for shop in (taught, guessed, start()):
        assert shop.scrape("/kitchen", page)["data"] == records(range(5))
