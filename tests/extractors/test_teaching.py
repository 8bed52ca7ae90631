import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.service import run_cli
from support.shop import FIELDS, Shop, classic, design, document, listing, modern, values

TWO_PRICES = design(
    '<h1>{title}</h1><p class="price">£{price}</p><p class="trade">£1{price}</p><p>SKU: {sku}</p>'
)


@pytest.fixture
def shop(tamis):
    return Shop(tamis)


def test_examples_outrank_a_guess_and_an_older_example(shop):
    guessed = shop.product(0, TWO_PRICES)
    assert 0.5 < guessed["provenance"]["price"]["confidence"] <= 1
    taught = shop.teach(("/p/0", TWO_PRICES(0), {"price": "147.82"}))
    assert (taught["id"], taught["version"]) == (guessed["meta"]["extractor"]["id"], 2)
    for n in range(1, 5):
        reply = shop.product(n, TWO_PRICES)
        assert reply["data"] == values(n) | {"price": float(f"1{values(n)['price']}")}
    assert "confidence" not in reply["provenance"]["price"]

    assert len(shop.teach(("/p/2", TWO_PRICES(2), {"price": 31}))["variants"]) == 1
    assert shop.product(0, TWO_PRICES)["data"] == values(0)


def test_a_second_lesson_adds_to_the_first(shop):
    sale = classic(1).replace("£23.50</p>", '£23.50</p><p class="offer">£19.00</p>')
    shop.taught()
    shop.teach(("/p/1", sale, {"price": 19}))
    shop.teach(("/p/2", modern(2), values(2)))
    assert shop.scrape("/p/1", sale)["data"] == values(1) | {"price": 19}
    for page in (classic, modern):
        reply = shop.product(3, page)
        assert (reply["data"], reply["meta"]["tier"]) == (values(3), "compiled")


def test_two_layouts_in_one_lesson(shop):
    taught = shop.teach(("/p/0", classic(0), values(0)), ("/p/1", modern(1), values(1)))
    assert len(taught["variants"]) == 2
    assert [shop.product(4, page)["data"] for page in (classic, modern)] == [values(4)] * 2


def test_a_value_that_is_on_no_page(shop):
    taught = shop.teach(("/p/0", classic(0), values(0) | {"title": "Blue ketle"}))
    assert "'Blue kettle'" in taught["warnings"][0]
    reply = shop.product(1)
    assert (reply["data"]["title"], reply["meta"]["unresolved"]) == (None, ["title"])
    failed = shop.teach(("/p/0", classic(0), {"title": "Red toaster", "price": 1234}))
    assert failed["error"]["code"] == "cannot_extract"
    assert shop.extractor(taught["id"])["version"] == 1


def test_null_says_that_the_page_lacks_the_field(shop):
    shop.teach(("/p/0", TWO_PRICES(0), values(0) | {"price": None}))
    assert shop.product(1, TWO_PRICES)["data"] == values(1) | {"price": None}


def test_an_unlabelled_sample_settles_a_coincidence(tamis):
    shop = Shop(tamis, ["x"])
    page = design('<p class="featured-name">Blue kettle</p><div><span>{title}</span></div>')
    shop.teach(("/p/0", page(0), {"x": "Blue kettle"}), ("/p/1", page(1), None))
    assert shop.product(2, page)["data"] == {"x": "Walnut tray"}


def test_a_taught_field_serves_other_schemas(shop):
    assert shop.scrape("/p/1", TWO_PRICES(1), fields=["price", "sku"])["data"]["price"] == "£23.50"
    shop.teach(("/p/0", TWO_PRICES(0), {"price": 147.82}), fields={"price": "number"})
    assert shop.scrape("/p/1", TWO_PRICES(1), fields=["sku", "price"])["data"]["price"] == "£123.50"
    assert shop.product(2, TWO_PRICES)["data"] == values(2) | {"price": 131}


def test_teaching_outdates_cached_answers(tamis, site):
    site["/p"] = TWO_PRICES(0)
    ask = {"fields": FIELDS, "render": "never"}
    assert tamis.scrape(f"{site.url}/p", **ask)["data"]["price"] == 47.82
    lesson = [{"url": f"{site.url}/p", "data": {"price": "£147.82"}}]
    assert tamis.post("/v1/extractors", fields=["price"], pages=lesson).status_code == 201
    assert tamis.scrape(f"{site.url}/p", **ask)["data"]["price"] == 147.82
    assert len(site.hits("/p")) == 1


@pytest.mark.parametrize(
    ("data", "named"),
    [({"titel": "x"}, "'title'"), ([{"title": "x"}], "list"), ({"title": ["x"]}, "string[]")],
)
def test_examples_must_fit_the_fields(shop, data, named):
    error = shop.teach(("/p/0", classic(0), data))["error"]
    assert error["code"] == "invalid_request"
    assert named in error["message"]


def test_a_written_spec_versions_and_rollback(serve, store):
    shop = Shop(serve(**store))
    http, path = shop.service.http, f"/v1/extractors/{shop.taught()}"
    spec = {
        "root": "article.product",
        "fields": {
            "title": {"selector": "td", "extract": "text", "transform": ["trim", "uppercase"]},
            "price": {"selector": ".price", "extract": "text", "transform": ["toNumber"]},
        },
    }
    assert http.put(path, json=spec).json()["version"] == 2
    reply = shop.product(1)
    assert reply["data"] == {"title": "1 KG", "price": 23.5, "sku": None}
    assert (reply["meta"]["extractor"]["source"], reply["meta"]["unresolved"]) == (
        "manual",
        ["sku"],
    )

    for rule in ({"selector": "h1", "transform": ["eval"]}, {"selector": "h1["}, {"xpath": "//a"}):
        refused = http.put(path, json={"fields": {"title": rule}})
        assert refused.json()["error"]["code"] == "invalid_request"
    assert http.post(f"{path}/rollback", json={"version": 9}).status_code == 404
    assert http.post(f"{path}/rollback").json()["version"] == 3
    shop.service.restart()
    assert shop.product(1)["data"] == values(1)
    versions = shop.service.http.get(f"{path}/versions").json()["versions"]
    assert [version["reason"] for version in versions] == ["taught", "written", "rolled back to 1"]
    assert shop.service.http.delete(path).status_code == 204
    assert shop.service.http.get(path).status_code == 404


def test_an_export_holds_no_page_and_works_elsewhere(shop, serve):
    id = shop.taught()
    shop.product(1, modern)
    exported = shop.extractor(id)
    assert not any(
        str(v) in json.dumps(exported["variants"]) for n in (0, 1) for v in values(n).values()
    )
    shop.service = serve()
    assert shop.service.http.put(f"/v1/extractors/{id}", json=exported).status_code == 200
    for page in (modern, classic):
        reply = shop.product(2, page)
        assert (reply["data"], reply["meta"]["tier"]) == (values(2), "compiled")


def test_a_page_fetched_with_cookies_is_not_remembered(serve, site):
    service, secret = serve(), {"cookies": {"session": "1"}, "render": "never"}
    site["/p/0"], site["/p/1"] = classic(0), classic(1)
    lesson = [{"url": f"{site.url}/p/0", "data": values(0)}]
    service.post("/v1/extractors", fields=FIELDS, pages=lesson, scrape=secret)
    assert service.scrape(f"{site.url}/p/1", fields=FIELDS, **secret)["data"] == values(1)
    kept = b"".join(path.read_bytes() for path in service.home.glob("tamis.db*"))
    assert b'"label": "SKU"' in kept
    assert not any(word in kept for word in (b"kettle", b"teapot", b"KT-1040", b"TP-2211"))


def test_twenty_first_requests_make_one_compile(serve, store):
    one, other = Shop(serve(**store)), Shop(serve(**store))
    other.url = one.url
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda n: (one, other)[n % 2].product(n % 7), range(20)))
    assert [reply["data"] for reply in replies] == [values(n % 7) for n in range(20)]
    assert [reply["meta"]["tier"] for reply in replies].count("compile") == 1
    assert any(reply["meta"]["coalesced"] for reply in replies)
    assert {reply["meta"]["extractor"]["version"] for reply in replies} == {1}


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (
            "application/json",
            '{"item": {"title": "Blue kettle", "price": 47.82, "sku": "KT-1040"}}',
        ),
        ("text/plain", "Title: Blue kettle\nPrice: £47.82\nSKU: KT-1040\n"),
    ],
)
def test_pages_that_are_not_html(shop, kind, body):
    page = {"file": base64.b64encode(body.encode()).decode(), "contentType": kind}
    assert shop.service.scrape(shop.url, fields=FIELDS, **page).get("data") == values(0)


def test_the_command_line(tamis, home, tmp_path):
    def run(*arguments):
        done = run_cli(home, *arguments, cwd=tmp_path, TAMIS_URL=tamis.url)
        assert done.returncode == 0, done.stderr
        return done

    site = ("--url", Shop(tamis).url)
    tags = '<h1>{}</h1><ul class="t"><li>{}</li><li>{}</li></ul>'
    (tmp_path / "a.html").write_text(document(tags.format("Dune", "sand", "spice")))
    (tmp_path / "b.html").write_text(document(tags.format("Emma", "tea", "gossip")))
    (tmp_path / "list.html").write_text(listing(range(3)), "utf-8")
    id = run("teach", "a.html", "n=Dune", "k=sand", "k=spice", "isbn=", *site).stdout.strip()
    scraped = run("scrape", "b.html", "-f", "n", "-f", "k:string[]", "-f", "isbn", *site)
    assert json.loads(scraped.stdout) == {"n": "Emma", "k": ["tea", "gossip"], "isbn": None}
    assert "tamis teach" in scraped.stderr
    assert "guessed" in run("scrape", "b.html", "-f", "title", *site).stderr

    examples = ("a=Blue kettle", "b:number=47.82", "a=Walnut tray", "b=31")
    run("teach", "list.html", "--list", *examples, *site)
    listed = run("scrape", "list.html", "--list", "-f", "a", "-f", "b:number", *site)
    assert json.loads(listed.stdout)[1] == {"a": "Stoneware teapot", "b": 23.5}

    (tmp_path / "saved.json").write_text(run("extractors", "export", id).stdout)
    run("extractors", "delete", id)
    assert run("extractors", "import", "saved.json").stdout.strip() == id
    run("extractors", "import", "saved.json")
    run("extractors", "rollback", id)
    assert "rolled back to 1" in run("extractors", "versions", id).stdout
    assert id in run("extractors").stdout
