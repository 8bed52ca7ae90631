"""Links, as a browser would follow them."""

import pytest

from tamis.page.source import Source
from tamis.reader.read import ReadOptions, read_source

SITE = "https://old.example"


def links(markup, encoding="utf-8"):
    source = Source(markup.encode(encoding), f"text/html; charset={encoding}", f"{SITE}/")
    found = read_source(source, ReadOptions(frozenset({"links"}))).formats["links"]
    return [link.removeprefix(SITE) for link in found]


@pytest.mark.parametrize(
    ("encoding", "reference", "expected"),
    [
        ("windows-1251", "/я?q=я&r=%20#я", "/%D1%8F?q=%FF&r=%20#%D1%8F"),
        ("shift_jis", "?q=表", "/?q=%95%5C"),
        ("iso-8859-1", "?q=é&#9731;", "/?q=%E9%26%239731%3B"),
        ("iso-8859-1", "#/find?q=é", "/#/find?q=%C3%A9"),
        ("utf-16", "?q=é", "/?q=%C3%A9"),
        ("utf-8", "?q=é", "/?q=%C3%A9"),
    ],
)
def test_a_query_is_in_the_pages_encoding(encoding, reference, expected):
    assert links(f'<a href="{reference}">Tea</a>', encoding) == [expected]


def test_routes_maps_and_the_sites_own_frames_are_links():
    markup = """<a href="#/setup">a</a><a href="#!/themes">b</a><map><area href="north"></map>
    <iframe src="timetable"></iframe><iframe src="https://video.example/1"></iframe>"""
    assert links(markup) == ["/#/setup", "/#!/themes", "/north", "/timetable"]
    assert links("<frameset><frame src=menu><frame src=body></frameset>") == ["/menu", "/body"]
