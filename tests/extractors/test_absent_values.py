"""What a taught extractor gives when a page lacks a value, or prints it in another way."""

import pytest

from support.shop import Shop, classic, document, listing, values

TWO_FACTS = {"colour": "Blue", "weight": "1 kg"}
PAIRS = {
    "table": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "lines": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "lines with no colon": ("<p>{}</p>", "<b>{}</b> {}<br>"),
    "blocks": ("<div>{}</div>", '<div class="label">{}</div><div class="value">{}</div>'),
    "definitions": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
}


def facts(markup, **rows):
    around, pair = PAIRS[markup]
    pairs = "".join(pair.format(label.replace("_", " "), value) for label, value in rows.items())
    return document("<h1>Thing</h1>" + around.format(pairs))


def product(name, price, more=""):
    return document(
        f'<article class="product"><h1>{name}</h1><p class="price">{price}</p>{more}'
        "<p>A sturdy thing for the kitchen, made to last for years.</p></article>"
    )


def home(name, *rooms):
    items = "".join(f"<li>{room}</li>" for room in rooms)
    return f'<article class="home"><h2>{name}</h2><ul class="facts">{items}</ul></article>'


def taught(tamis, html, data, **options):
    record = data[0] if isinstance(data, list) else data
    fields = {name: "string" if isinstance(v, str) else "number" for name, v in record.items()}
    shop = Shop(tamis, fields, **options)
    assert shop.teach(("/p/1", html, data))["warnings"] == []
    return shop


def read(shop, html, path="/p/2"):
    return shop.scrape(path, html)["data"]


@pytest.mark.parametrize("markup", PAIRS)
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"Colour": "", "Weight": "2 kg"}, {"colour": None, "weight": "2 kg"}),
        ({"Weight": "2 kg"}, {"colour": None, "weight": "2 kg"}),
        ({"Colour": "Red", "Weight_limit": "90 kg"}, {"colour": "Red", "weight": None}),
    ],
    ids=["blank", "gone", "a longer label"],
)
def test_a_labelled_value_that_is_absent_stays_null(tamis, markup, rows, expected):
    shop = taught(tamis, facts(markup, Colour="Blue", Weight="1 kg", Doors="5"), TWO_FACTS)
    assert read(shop, facts(markup, **rows, Doors="3")) == expected
    assert read(shop, facts(markup, Colour="Blue", Weight="1 kg"), "/p/3") == TWO_FACTS


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ({"bedrooms": 3, "bathrooms": 2, "area": 95}, [None, 1, 30]),
        ({"bedrooms": "3 bedrooms", "bathrooms": "2 bathrooms"}, [None, "1 bathroom"]),
    ],
)
def test_a_fact_is_known_by_its_unit(tamis, shown, expected):
    shop = taught(tamis, document(home("Elm Road", "3 bedrooms", "2 bathrooms", "95 m²")), shown)
    assert list(read(shop, document(home("Studio", "1 bathroom", "30 m²"))).values()) == expected


def test_a_record_that_lacks_a_fact_does_not_shift_the_others(tamis):
    html = document(
        home("Elm Road", "3 beds", "2 baths", "950 sq ft")
        + home("Oak Lane", "2 beds", "1 bath", "700 sq ft")
        + home("Ash Court", "1 bath", "300 sq ft")
        + home("Yew Close", "1 bath", "350 sq ft")
    )
    shop = taught(tamis, html, [{"title": "Elm Road", "beds": 3, "baths": 2}], list=True)
    rooms = [(row["beds"], row["baths"]) for row in read(shop, html)]
    assert rooms == [(3, 2), (2, 1), (None, 1), (None, 1)]


@pytest.mark.parametrize(("path", "price"), [("/p/2", 19.5), ("/p/1", 59)])
def test_an_old_price_is_null_without_a_sale(tamis, path, price):
    sale = product("Kettle", "<del>£59.00</del> <ins>£47.82</ins>")
    shop = taught(tamis, sale, {"price": 47.82, "old_price": 59})
    data = read(shop, product("Kettle", f"£{price:.2f}"), path)
    assert data == {"price": price, "old_price": None}


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("<p>Trade price: <b>£7.00</b></p>", None),
        ('<p class="trade">£7.00</p>', None),
        ('<p class="sale-price">£7.00</p>', 5),
    ],
)
def test_only_a_sale_price_gives_way_to_the_price_passed_over(tamis, other, expected):
    shop = taught(tamis, product("Mug", "£9.00", other), {"name": "Mug", "price": 7})
    assert read(shop, product("Pan", "£5.00")) == {"name": "Pan", "price": expected}
    assert read(shop, product("Jug", "£8.00", other), "/p/3")["price"] == 7


@pytest.mark.parametrize(
    "sale", ["Was £47.82 Now £30.00", "Now £30, was £47.82", "Save 20% £30.00"]
)
def test_a_sale_in_words_gives_the_sale_price(tamis, sale):
    shop = taught(tamis, product("Kettle", "£47.82"), {"name": "Kettle", "price": 47.82})
    assert read(shop, product("Kettle", sale), "/p/1")["price"] == 30
    assert read(shop, product("Pan", "£25.00"))["price"] == 25


def test_a_price_with_raised_cents_can_be_taught(tamis):
    shop = taught(tamis, product("Mug", "$19<sup>99</sup>"), {"name": "Mug", "price": 19.99})
    assert read(shop, product("Pan", "$24<sup>50</sup>"))["price"] == 24.5


def test_a_whole_element_outranks_a_word_in_a_sentence(tamis):
    def page(name, category):
        links = f'<li><a href="/">Home</a></li><li><a href="/c">{category}</a></li>'
        return product(name, "£1.00", f'<ol class="breadcrumb">{links}<li>{name}</li></ol>')

    shop = taught(tamis, page("Mug", "Kitchen"), {"name": "Mug", "category": "Kitchen"})
    assert read(shop, page("Saw", "Tools"))["category"] == "Tools"


def test_a_name_that_its_records_links_repeat_can_be_taught(tamis):
    names = ["acme/database", "cook-books/database", "kit/database", "solo/database"]
    row = (
        '<li><div class="stats"><a href="/{0}/stars">9</a> <a href="/{0}/forks">2</a></div>'
        '<h3><a href="/{0}">{1}</a></h3><p>A <em>database</em> kit</p></li>'
    )
    rows = (row.format(name, name.replace("database", "<em>database</em>")) for name in names)
    html = document(f"<ul>{''.join(rows)}</ul>")
    shop = taught(tamis, html, [{"name": name} for name in names[:2]], list=True)
    assert [record["name"] for record in read(shop, html)] == names


def test_a_correction_on_another_page_wins(tamis):
    page = document('<h1>Thing</h1><div class="q1">{}</div><div class="q2">{}</div>').format
    shop = taught(tamis, page("alpha", "beta"), {"a": "alpha"})
    shop.teach(("/p/3", page("gamma", "delta"), {"a": "delta"}))
    assert read(shop, page("one", "two")) == {"a": "two"}


def test_a_lesson_with_nothing_on_its_page_is_refused_the_second_time_too(tamis):
    shop = taught(tamis, classic(0), values(0))
    assert shop.teach(("/p/1", classic(0), {"title": "zzz"}))["error"]["code"] == "cannot_extract"
    assert read(shop, classic(1)) == values(1)


def test_a_category_page_gives_no_product(tamis):
    shop = taught(tamis, product("Blue kettle", "£47.82"), {"name": "Blue kettle", "price": 47.82})
    assert shop.scrape("/category/kitchen", listing(range(4)))["error"]["code"] == "cannot_extract"
