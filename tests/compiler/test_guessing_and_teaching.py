import pytest

from support.compiler import compiled, guessed, likeliest, source
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.lifecycle.teach import teach
from tamis.compiler.rules.list_examples import flatten
from tamis.compiler.variant import TaughtPage
from tamis.extract.locate import Locator
from tamis.extract.schema import parse_schema
from tamis.page.document import Page


def strings(*names):
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}}


def facts(*pairs):
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in pairs)
    return f"<h1>Dune</h1><table>{rows}</table>"


BOOK = facts(
    ("ISBN-10", "0441013597"),
    ("ISBN-13", "978-0441013593"),
    ("Release date", "2 August 2005"),
    ("Shipping weight", "600 g"),
    ("Spice level", "High"),
    ("Signed", "No"),
)
REVIEWS = (
    '<h1>Dune</h1><div class="seller"><a class="name" href="/s/1">Book Barn</a>'
    '<span class="rating">4.8</span></div><h2>Reviews</h2>'
    '<div class="review"><b class="author">Ann</b><p class="text">Long, and worth it.</p></div>'
    '<div class="review"><b class="author">Bo</b><p class="text">Too much sand for me.</p></div>'
)
NESTED = {
    "properties": {
        "title": {"type": "string"},
        "seller": strings("name", "rating"),
        "reviews": {"type": "array", "items": strings("author", "text")},
    }
}
REVIEWED = {
    "title": "Dune",
    "seller": {"name": "Book Barn", "rating": "4.8"},
    "reviews": [
        {"author": "Ann", "text": "Long, and worth it."},
        {"author": "Bo", "text": "Too much sand for me."},
    ],
}


@pytest.mark.parametrize(
    ("body", "name", "kind", "value"),
    [
        (BOOK, "Product Name", "string", "Dune"),
        (BOOK, "isbn13", "string", "978-0441013593"),
        (BOOK, "release_date", "date", "2005-08-02"),
        (BOOK, "spiceLevel", "string", "High"),
        (BOOK, "signed", "boolean", False),
        (BOOK, "x", "the spice level", "High"),
        (BOOK, "x", 'the row called "ISBN-10"', "0441013597"),
        (BOOK, "translator", "string", None),
        (BOOK, "price", "number", None),
        (facts(("Weight", "1 kg")), "shipping_weight", "string", None),
        (facts(("Shipping weight", "1 kg")), "weight", "string", None),
        (facts(("Delivery", "£3.95")), "price", "number", None),
        (
            facts(("Genres", '<a href="/a">SF</a>, <a href="/b">War</a>')),
            "genres",
            "string[]",
            ["SF", "War"],
        ),
        (facts(("Tags", "sand, spice")), "tags", "string[]", ["sand", "spice"]),
        (facts(("Cooking time", "1 h 30 min")), "cook_time", "integer", 90),
        ("<h1>Dune</h1><p><s>£12.00</s> <b>£9.00</b></p>", "price", "number", 9),
        ("<h1>Dune</h1><p><s>£12.00</s> <b>£9.00</b></p>", "old_price", "number", 12),
        ("<h1>Dune</h1><p>£9.00</p>", "old_price", "number", None),
        ("<h1>Dune</h1><p>£9.00</p>", "shipping_cost", "number", None),
        ("<h1>Dune</h1><p>£9.00</p>", "salary", "number", None),
        ("<h1>Dune</h1><p>£9.00</p>", "currency", "string", "£"),
        ("<h1>Dune</h1><p>Out of stock</p>", "in_stock", "boolean", False),
        ("<h1>Dune</h1><p>by Frank Herbert</p>", "author", "string", "Frank Herbert"),
        (
            '<h1>Dune</h1><p>by <a href="/u">Frank Herbert</a></p>',
            "author",
            "string",
            "Frank Herbert",
        ),
        ('<h1>Dune</h1><p class="star-rating Three"></p>', "rating", "integer", 3),
        ("<h1>Dune</h1><p>4.5 out of 5 (1,204 reviews)</p>", "rating", "number", 4.5),
        ("<h1>Dune</h1><p>4.5 out of 5 (1,204 reviews)</p>", "review_count", "integer", 1204),
        ('<h1>Dune</h1><img src="/c.jpg" alt="Dune">', "image", "url", "https://a.example/c.jpg"),
        (
            '<h1>Dune</h1><a href="/m.pdf">Manual</a>',
            "manual_url",
            "url",
            "https://a.example/m.pdf",
        ),
        ('<h1>Dune</h1><time datetime="2024-03-04">Monday</time>', "date", "date", "2024-03-04"),
        ("<h1>Inn</h1><p>Ring 020 7946 0018 to book</p>", "phone", "string", "020 7946 0018"),
        ('<h1>Inn</h1><a href="mailto:a@b.example">Write</a>', "email", "string", "a@b.example"),
        ("<h1>Flat</h1><ul><li>3 bedrooms</li><li>2 baths</li></ul>", "bedrooms", "integer", 3),
        (
            "<h1>Tea</h1><h2>Steps</h2><ol><li>Boil the water.</li><li>Pour it out.</li></ol>",
            "instructions",
            "string[]",
            ["Boil the water.", "Pour it out."],
        ),
    ],
)
def test_from_a_name_alone(body, name, kind, value):
    data = guessed(body, {name: kind})
    assert (data and data[name]) == value


@pytest.mark.parametrize(
    ("lang", "labels"),
    [
        ("de", ("Preis", "Hersteller", "Farbe")),
        ("fr", ("Prix", "Marque", "Couleur")),
        ("es", ("Precio", "Marca", "Color")),
        ("it", ("Prezzo", "Produttore", "Colore")),
        ("nl", ("Prijs", "Merk", "Kleur")),
        ("pl", ("Cena", "Producent", "Kolor")),
    ],
)
def test_other_languages(lang, labels):
    body = facts(*zip(labels, ("1.299 €", "Acme", "Indigo"), strict=True))
    fields = {"price": "number", "brand": "string", "colour": "string"}
    assert guessed(body, fields, lang=lang) == {"price": 1299, "brand": "Acme", "colour": "Indigo"}


def test_nested_objects_from_names_alone():
    outcome = compiled(REVIEWS, NESTED)
    outcome.result.data["seller"]["name"] = likeliest(outcome, "seller.name")
    assert outcome.result.data == REVIEWED


def test_an_ambiguous_date_is_null_with_a_warning():
    result = compiled(facts(("Published", "03/04/2024")), {"published": "date"}).result
    assert (result.data, result.unresolved) == ({"published": None}, [])
    assert "ambiguous" in result.warnings[0]


def taught(fields, body, data, other):
    schema = parse_schema(fields)
    lesson = TaughtPage(source(body), [flatten(data, schema.fields)])
    (layout,) = teach(schema, [lesson], []).layouts
    return VariantRun(Locator(Page(source(other))), layout, schema).result().data


@pytest.mark.parametrize(
    ("markup", "kind", "printed", "typed", "then", "value"),
    [
        ('<p class="a">{}</p>', "number", "€ 1.299,00", 1299, "€ 24,50", 24.5),
        ('<p class="a">{}</p>', "number", "€ 1.299,00", "1299", "€ 2.000", 2000),
        ('<p class="a">{}</p>', "string", "€ 1.299,00", "1299", "€ 24,50", "24,50"),
        ('<p class="a">{}</p>', "date", "4 March 2024", "2024-03-04", "1 May 2020", "2020-05-01"),
        ('<p class="a">{}</p>', "date", "04/03/2024", "4 March 2024", "01/05/2020", "2020-05-01"),
        ('<p class="a">{}</p>', "date", "25/03/2024", "2024-03-25", "01/05/2020", "2020-05-01"),
        ('<p class="a">{}</p>', "string", "BLUE\n Kettle", "blue kettle", "Red Pot", "Red Pot"),
        ('<p class="a">{}</p>', "boolean", "In stock", True, "Sold out", False),
        ("<p>Posted by {} on Monday</p>", "string", "Ann Lee", "Ann Lee", "Bo", "Bo"),
        ("<p>4 of 5 ({} reviews)</p>", "integer", "17", 17, "1,204", 1204),
        ("<p><b>Engine:</b> {}<br><b>Doors:</b> 4</p>", "string", "2.0 L", "2.0 L", "V8", "V8"),
        ("<p>Size: M | Colour: {} | Fit: slim</p>", "string", "red", "red", "sky blue", "sky blue"),
        (
            '<a class="m" href="{}">More</a>',
            "url",
            "/a",
            "https://a.example/a",
            "b",
            "https://a.example/p/b",
        ),
        ('<b data-k="{}">Buy</b>', "string", "A17", "A17", "B2", "B2"),
        ('<script>go({{"ref": "{}"}})</script>', "string", "A17", "A17", "B2", "B2"),
        ('<p class="k">{}</p>', "string[]", "a1, b2", ["a1", "b2"], "c, d, e", ["c", "d", "e"]),
    ],
)
def test_from_one_example(markup, kind, printed, typed, then, value):
    pages = [f"<h1>Thing</h1>{markup.format(text)}" for text in (printed, then)]
    assert taught({"x": kind}, pages[0], {"x": typed}, pages[1]) == {"x": value}


def test_nested_objects_from_one_example():
    example = REVIEWED | {"reviews": REVIEWED["reviews"][:1]}
    data = taught(NESTED, REVIEWS, example, REVIEWS.replace("Book Barn", "Inkwell"))
    assert data == REVIEWED | {"seller": {"name": "Inkwell", "rating": "4.8"}}


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ("<p>£10.00</p><p>£20.00</p><p>£30.00</p>", None),
        ('<b>£47.82</b><h2>You may also like</h2><p class="price">£5.00</p>', 47.82),
        ('<ul><li><a href="/1">Pot</a> £5.00</li><li><a href="/2">Pan</a> £6.00</li></ul>', None),
    ],
)
def test_other_prices_are_not_the_price(body, price):
    data = guessed(f"<h1>Kettle</h1>{body}", {"price": "number"})
    assert (data and data["price"]) == price


def test_the_price_includes_tax():
    body = "<p>Price excl. tax: £10.00</p><p>Price incl. tax: £12.00</p><p>Tax: £2.00</p>"
    assert guessed(f"<h1>Kettle</h1>{body}", {"price": "number"}) == {"price": 12}


def test_the_first_members_of_an_array_are_enough():
    members = [f"member {letter}" for letter in "abcdefghij"]
    body = f"<h1>Thing</h1><ul class='k'><li>{'</li><li>'.join(members)}</li></ul>"
    assert taught({"x": "string[]"}, body, {"x": members[:4]}, body) == {"x": members}
