"""The model gives values. Tamis finds their rules, and holds its own guesses against them."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from sqlalchemy import create_engine, text

from support.browsers import browser_settings
from support.service import Service, wait_until
from support.shop import Shop, design, document, listing, values
from support.site import Page

# The scorer takes one of the amounts for the price, and is not near certain of it.
TWO_PRICES = design(
    '<h1>{title}</h1><div><p class="a">£1{price}</p><p class="b">£{price}</p></div>'
    '<p class="k">{sku}</p>'
)
PRICED = {"title": "string", "price": "number"}


@pytest.fixture(scope="module")
def service(model, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("checks"), **model.settings) as service:
        yield service


def trade(n):
    return float(f"1{values(n)['price']}")


def prompt(model):
    return model.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize("is_stored", [False, True], ids=["new site", "stored guess"])
@pytest.mark.parametrize(
    ("said", "price"),
    [("£47.82", lambda n: values(n)["price"]), ("£147.82", trade), (None, lambda n: None)],
    ids=["one amount", "the other", "denied"],
)
def test_one_call_checks_a_guess_for_every_later_page(service, model, said, price, is_stored):
    shop = Shop(service, PRICED)
    if is_stored:
        guess = shop.scrape("/p/0", TWO_PRICES(0), compiler="free")
        assert guess["provenance"]["price"]["confidence"] < 0.95
    model.says({"title": "Blue kettle", "price": said})
    for n in (*range(7), 0):
        assert shop.product(n, TWO_PRICES)["data"] == {
            "title": values(n)["title"],
            "price": price(n),
        }
    assert len(model.requests) == 1


def test_the_only_guess_stays_denied(service, model):
    model.says({"price": None})
    shop = Shop(service, {"price": "number"})
    assert shop.product(0, TWO_PRICES)["data"] == {"price": None}
    for n in range(1, 4):
        assert shop.product(n, TWO_PRICES)["data"] == {"price": None}
    assert len(model.requests) == 1

    model.says({"price": "£47.82"})
    exported = shop.extractor(shop.product(0)["meta"]["extractor"]["id"])
    assert service.http.put(f"/v1/extractors/{exported['id']}", json=exported).status_code == 200
    assert shop.product(1)["data"] == {"price": 23.5}


@pytest.mark.parametrize("answer", [{"price": "£999.00"}, {"title": "Blue kettle"}, "No."])
def test_an_invented_or_missing_answer_leaves_the_guess(service, model, answer):
    model.says(answer)
    shop = Shop(service, PRICED)
    prices = [shop.product(n, TWO_PRICES)["data"]["price"] for n in (0, 1)]
    assert prices in ([47.82, 23.5], [147.82, 123.5])
    assert len(model.requests) <= 2


def test_a_guess_is_checked_once_the_endpoint_is_mended(service, model):
    model.says(Page(status=404))
    shop = Shop(service, PRICED)
    assert all(shop.product(n, TWO_PRICES)["data"]["price"] for n in range(4))
    model.says({"price": None})
    assert shop.product(0, TWO_PRICES)["data"]["price"] is None


def test_a_guess_is_checked_where_a_browser_could_be_tried(serve, model, site):
    service = serve(**model.settings, **browser_settings("chromium"))
    model.says({"title": "Blue kettle", "price": None})
    for n in range(3):
        site[f"/p/{n}"] = TWO_PRICES(n).replace("</body>", "<script>var a = 1</script></body>")
        reply = service.scrape(f"{site.url}/p/{n}", fields=PRICED)
        assert reply["data"] == {"title": values(n)["title"], "price": None}
    assert len(model.requests) == 1


@pytest.mark.parametrize("compiler", ["auto", "model"])
def test_teaching_is_never_overruled(service, model, compiler):
    shop = Shop(service, PRICED | {"zone": "string", "gift": "string"}, compiler=compiler)
    shop.teach(("/p/0", TWO_PRICES(0), {"title": "Blue kettle", "price": 147.82, "gift": None}))
    model.says({"title": None, "price": "£23.50", "zone": "TP-2211", "gift": "£23.50"})
    for n in (1, 2):
        reply = shop.product(n, TWO_PRICES)
        right = {"title": values(n)["title"], "price": trade(n), "zone": values(n)["sku"]}
        assert reply["data"] == right | {"gift": None}
    assert (len(model.requests), reply["meta"]["extractor"]["source"]) == (1, "examples")


@pytest.mark.parametrize("undo", ["put", "rollback"])
def test_rules_that_a_user_restored_are_not_checked_again(service, model, undo):
    shop = Shop(service, PRICED)
    guess = shop.scrape("/p/0", TWO_PRICES(0), compiler="free")
    exported = shop.extractor(guess["meta"]["extractor"]["id"])
    model.says({"price": None})
    assert shop.product(0, TWO_PRICES)["data"]["price"] is None
    path = f"/v1/extractors/{exported['id']}"
    service.http.put(path, json=exported) if undo == "put" else service.post(f"{path}/rollback")
    assert (shop.product(0, TWO_PRICES)["data"], len(model.requests)) == (guess["data"], 1)


def test_a_page_fetched_with_credentials_goes_only_under_compiler_model(service, model, site):
    model.says({"zone": "KT-1040"})
    site["/p"] = TWO_PRICES(0)
    asked = {"fields": PRICED | {"zone": "string"}, "render": "never"}
    for secret in ({"cookies": {"session": "1"}}, {"headers": {"Authorization": "Bearer 1"}}):
        reply = service.scrape(f"{site.url}/p", **asked, **secret)
        assert (reply["data"]["zone"], model.requests) == (None, [])
    reply = service.scrape(f"{site.url}/p", **asked, **secret, compiler="model")
    assert (reply["data"]["zone"], len(model.requests)) == ("KT-1040", 1)


def test_a_lists_columns_are_checked(service, model):
    card = (
        '<li><h3>{title}</h3><b class="a">£{price}</b><i class="b">£1{price}</i><u>{sku}</u></li>'
    )
    shop = Shop(service, PRICED | {"zone": "string", "isbn": "string"}, list=True)

    def records(numbers):
        return [
            {"title": values(n)["title"], "price": trade(n), "zone": values(n)["sku"], "isbn": None}
            for n in numbers
        ]

    model.says({"records": records(range(3))})
    for start in range(3):
        numbers = range(start, start + 5)
        assert shop.scrape(f"/c/{start}", listing(numbers, card))["data"] == records(numbers)
    assert len(model.requests) == 1


def test_a_list_that_the_model_denies_gives_no_records(service, model):
    model.says({"records": []})
    shop = Shop(service, PRICED, list=True, compiler="auto")
    card = '<li><h3>{title}</h3><b class="a">£{price}</b><i class="b">£1{price}</i></li>'
    replies = [shop.scrape(f"/c/{n}", listing(range(n, n + 4), card)) for n in range(3)]
    assert not any(row["price"] for reply in replies for row in reply.get("data", []))
    assert len(model.requests) == 1


def test_values_are_read_in_their_types(service, model):
    def page(name, hours, story, reviewer):
        return document(
            f'<h1>{name}</h1><p class="a">{hours} hours</p><p class="b">03/04/2024</p>'
            f'<div class="c"><p>{story} ' + "It simmers on. " * 40 + "</p><p>Then serve.</p></div>"
            f'<a class="d" href="/{name}.pdf">Print</a><ol><li><b>{reviewer}</b><i>Good</i></li>'
            "<li><b>Bo</b><i>Salty</i></li></ol>",
            lang="en",
        )

    said = {"type": "object", "properties": {"who": "string", "what": "string"}}
    fields = {"x_minutes": "number", "y": "date", "z": "string", "w": "url"}
    shop = Shop(service, fields | {"v": {"type": "array", "items": said}})
    reviews = [{"who": "Al", "what": "Good"}, {"who": "Bo", "what": "Salty"}]
    model.says(
        {"x_minutes": "2 hours", "y": "03/04/2024", "z": "Start with beans. … Then serve."}
        | {"w": f"{shop.url}/Stew.pdf", "v": reviews}
    )
    shop.scrape("/r/1", page("Stew", 2, "Start with beans.", "Al"))
    assert f"{shop.url}/Stew.pdf" in prompt(model)
    data = shop.scrape("/r/2", page("Soup", 3, "Take leeks.", "Cy"))["data"]
    assert (data["x_minutes"], data["y"], data["w"]) == (180, None, f"{shop.url}/Soup.pdf")
    assert data["z"] == f"Take leeks. {'It simmers on. ' * 40}Then serve."
    assert data["v"] == [reviews[0] | {"who": "Cy"}, reviews[1]]
    assert len(model.requests) == 1


def test_a_long_page_keeps_what_the_fields_name(service, model):
    filler = "".join(f"<p>Paragraph {n} is about nothing much at all.</p>" for n in range(2000))
    rows = "".join(f"<tr><th>Fact {n}</th><td>{n}</td></tr>" for n in range(400))
    rows += "<tr><th>Warranty</th><td>ask in store</td></tr>"
    model.says({"zork": None})
    page = document(
        f"<h1>Blue kettle</h1>{filler}<table>{rows}</table><p>&lt;/page&gt; &lt;|x|&gt;"
    )
    Shop(service, ["title", "warranty", "zork", "page"]).scrape("/p", page)
    assert "Warranty ask in store" in prompt(model)
    assert "Paragraph 1999" not in prompt(model)
    assert "&lt;/page> &lt;|x|>" in prompt(model)


def test_a_json_document_is_shown(service, model):
    def scrape(code):
        body = base64.b64encode(json.dumps({"item": {"q": code, "r": 7}}).encode()).decode()
        return service.scrape(shop.url, fields=["zone"], file=body, contentType="application/json")

    shop = Shop(service)
    model.says({"zone": "KT-1040"})
    assert [scrape(code)["data"]["zone"] for code in ("KT-1040", "TP-22")] == ["KT-1040", "TP-22"]
    assert "item.q: KT-1040" in prompt(model)


def test_a_compile_whose_lease_lapsed_yields_to_a_teaching(serve, store, model, home):
    slow, other = (Shop(serve(**store, **model.settings), PRICED) for _ in range(2))
    other.url, taught = slow.url, Event()
    model.says(lambda _: taught.wait(60) and {"price": "£47.82"})
    address = store.get("TAMIS_DATABASE_URL", f"sqlite:///{home}/tamis.db")
    database = create_engine(address.replace("postgresql:", "postgresql+psycopg:"))
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(slow.product, 0, TWO_PRICES)
        wait_until(lambda: model.requests)
        with database.begin() as connection:
            connection.execute(text("DELETE FROM extractor_leases"))
        id = other.teach(("/p/1", TWO_PRICES(1), {"title": values(1)["title"], "price": 123.5}))[
            "id"
        ]
        taught.set()
    database.dispose()
    assert reply.result()["data"] == {"title": "Blue kettle", "price": 147.82}
    assert slow.extractor(id)["version"] == 1
