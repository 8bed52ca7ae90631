"""Examples that say where their values stand, and corrections to a list."""

import itertools

import pytest

from support.playground import projects

_SITES = itertools.count()


class Teacher:
    def __init__(self, tamis):
        self.http, self.url = tamis.http, f"https://pointing{next(_SITES)}.example/"

    def teach(self, html, fields, data, selectors=None):
        page = {"url": self.url, "html": html, "data": data, "selectors": selectors}
        body = {"fields": fields, "list": isinstance(data, list), "pages": [page]}
        return self.http.post("/v1/extractors", json=body).json()

    def data(self, html, fields, is_list=True):
        body = {"url": self.url, "html": html, "fields": fields, "list": is_list}
        return self.http.post("/v1/scrape", json=body).json()["data"]


@pytest.fixture
def teacher(tamis):
    return Teacher(tamis)


FIELDS = ["name", "count"]
FIRST, SECOND = projects(100, "ash", "birch", "cedar"), projects(500, "elm", "fir", "oak")


def offer(hidden, shown, before=""):
    return (
        f'<title>Lamp</title><h1>Lamp</h1><meta itemprop="price" content="{hidden}">'
        f'<div class="buy">{before}<div class="now"><span class="sum">€{shown}</span></div></div>'
    )


@pytest.mark.parametrize("selector", [".sum", "h1", ".gone"])
def test_shown_text_wins_over_hidden_data_even_if_the_page_has_moved(teacher, selector):
    fields = {"cost": "number"}
    teacher.teach(offer("15.99", "15.99"), fields, {"cost": "15.99"}, {"cost": selector})
    assert teacher.data(offer("219.99", "110.00"), fields, False) == {"cost": 110}


def test_an_amount_that_a_percentage_is_taken_off_is_not_the_price(teacher):
    fields = {"price": "number"}
    teacher.teach(offer("15.99", "15.99"), fields, {"price": "15.99"}, {"price": ".sum"})
    before = '<div><span class="sum">€219.99</span> <span>-50%</span></div>'
    assert teacher.data(offer("219.99", "110.00", before), fields, False) == {"price": 110}


def test_the_place_is_remembered_at_the_next_teaching(teacher):
    def trip(start, end, seat):
        return f'<h1>Trip</h1><p class="from">{start}</p><p class="to">{end}</p><i>{seat}</i>'

    fields = ["city", "seat"]
    teacher.teach(trip("Oslo", "Oslo", "4A"), fields, {"city": "Oslo"}, {"city": ".to"})
    teacher.teach(trip("Rome", "Bern", "7C"), fields, {"seat": "7C"})
    assert teacher.data(trip("Lima", "Cork", "1B"), fields, False) == {"city": "Cork", "seat": "1B"}


def test_two_values_of_one_record_do_not_become_the_records(teacher):
    teacher.teach(FIRST, FIELDS, [{"name": "ash", "count": "100"}, {"name": "birch"}])
    taught = teacher.teach(SECOND, FIELDS, [{"count": "505"}, {"count": "500"}])
    assert "'500'" in taught["warnings"][0]
    assert teacher.data(FIRST, FIELDS) == [
        {"name": "ash", "count": "105"},
        {"name": "birch", "count": "115"},
        {"name": "cedar", "count": "125"},
    ]


def test_an_example_from_another_list_is_refused(teacher):
    menu = "".join(f"<p class=topic><a href=/t>{n} topics</a></p>" for n in (71, 72, 73))
    teacher.teach(FIRST, FIELDS, [{"name": "ash", "count": "100"}, {"name": "birch"}])
    before = teacher.data(SECOND + menu, FIELDS)
    refused = teacher.teach(SECOND + menu, FIELDS, [{"count": "71 topics"}, {"count": "72 topics"}])
    assert "the list is unchanged" in refused["error"]["message"]
    assert teacher.data(SECOND + menu, FIELDS) == before


def test_a_column_added_on_another_page_joins_the_same_records(teacher):
    teacher.teach(FIRST, ["name"], [{"name": "ash"}, {"name": "birch"}])
    teacher.teach(SECOND, FIELDS, [{"count": "515"}])
    assert teacher.data(FIRST, FIELDS)[2] == {"name": "cedar", "count": "125"}


def test_items_of_another_kind_join_the_list(teacher):
    paid = "".join(f'<p class="paid"><b>Paid {n}</b> <i>Ad</i></p>' for n in "ABC")
    plain = "".join(
        f'<div class="job"><h2>Job {n}</h2><span>Town</span><small>Today</small></div>'
        for n in "DEFG"
    )
    html = f"<title>Jobs</title><main>{paid}{plain}</main>"
    rows, places = [{"title": "Paid A"}, {"title": "Job D"}], [{"title": "b"}, {"title": "h2"}]
    assert teacher.teach(html, ["title"], rows, places)["warnings"] == []
    assert [row["title"][-1] for row in teacher.data(html, ["title"])] == list("ABCDEFG")


@pytest.mark.parametrize(
    ("selectors", "said"),
    [
        ({"name": "p >"}, "pages.0.selectors.name: 'p >' is not a CSS selector"),
        ({"other": "p"}, "in the shape of `data`"),
        ([{"name": "p"}], "in the shape of `data`"),
        ({"name": 3}, "in the shape of `data`"),
    ],
)
def test_bad_selectors_are_named(teacher, selectors, said):
    error = teacher.teach(FIRST, ["name"], {"name": "ash"}, selectors)["error"]
    assert error["code"] == "invalid_request" and said in error["message"]


def test_a_new_column_pointed_at_outside_the_list_adds_no_records(teacher):
    html = FIRST + "<div>" + "".join(f"<p class=topic><a href=/t>By {n}</a></p>" for n in "XYZ")
    rows = [{"name": "ash"}, {"name": "birch"}, {"count": "By X"}]
    places = [{"name": "h3"}, {"name": "li:nth-child(2) h3"}, {"count": ".topic a"}]
    assert "'By X'" in teacher.teach(html, FIELDS, rows, places)["warnings"][0]
    assert [row["name"] for row in teacher.data(html, FIELDS)] == ["ash", "birch", "cedar"]
