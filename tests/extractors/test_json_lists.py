"""Lists of records in the shapes that JSON APIs give them."""

import base64
import json

import pytest

TITLES = ["Salt", "Cut&copy", "List<Glass>"]
BOOKS = [{"id": 7 + at, "title": title} for at, title in enumerate(TITLES)]
ARRAYS = [list(book.values()) for book in BOOKS]
SHAPES = {
    "columns": json.dumps({"columns": ["id", "title"], "rows": ARRAYS, "facets": [{"name": "id"}]}),
    "described columns": json.dumps(
        {"result": {"fields": [{"name": "id"}, {"name": "title"}], "data": ARRAYS}}
    ),
    "keyed": json.dumps({book["id"]: book for book in BOOKS}),
    "lines": "".join(json.dumps(book) + "\r\n" for book in BOOKS),
}


@pytest.mark.parametrize("content_type", ["application/json", "text/plain"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_records(tamis, site, shape, content_type):
    file = base64.b64encode(SHAPES[shape].encode()).decode()
    fields = {"id": "integer", "title": "string"}
    reply = tamis.scrape(site.url, file=file, contentType=content_type, fields=fields, list=True)
    assert reply["data"] == BOOKS
