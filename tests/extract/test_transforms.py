from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamis.extract.dates import to_date, to_date_time
from tamis.extract.numbers import Unreadable, to_number
from tamis.extract.transforms import TRANSFORMS, to_boolean
from tamis.page.document import Page
from tamis.page.source import Source


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("£47.82", "", 47.82),
        ("99p", "en", 0.99),
        ("3.2e6", "en", 3_200_000),
        ("6.02 × 10 23", "en", 6.02e23),
        ("€ 1.299,00", "", 1299),
        ("1 299,50 zł", "", 1299.5),
        ("CHF 1'299.–", "de-ch", 1299),
        ("₹1,29,900", "", 129900),
        ("$1,299", "", 1299),
        ("$1,299", "de", 1299),
        ("1.299 €", "de", 1299),
        ("1,799 €", "de", 1.799),
        ("1.299", "en", 1.299),
        ("1.299", "de", 1299),
        ("0.125", "", 0.125),
        ("£12 99", "en", 12.99),
        ("12€99", "fr", 12.99),
        ("Save 20%: now $8", "en", 8),
        ("-3,5 °C", "de", -3.5),
        ("-$4.20", "en", -4.2),
        ("Model X-200", "en", 200),
        ("12.5K views", "en", 12500),
        ("5 m", "en", 5),
        ("1½ cups", "en", 1.5),
        ("4.5/5", "en", 4.5),
        ("3/4 cup", "en", 0.75),
        ("Free!", "en", 0),
    ],
)
def test_numbers(text, language, number):
    assert to_number(text, language) == number


@pytest.mark.parametrize(
    "text",
    ["1.299", "1,299", "Call us", "1.2.3", "Free delivery today", "Call 0800 123 456", "($12.00)"],
)
def test_what_is_not_one_number(text):
    with pytest.raises(Unreadable):
        to_number(text)


@given(st.integers(0, 10**11), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", ".")]))
def test_any_price_with_cents_reads_back(cents, marks):
    text = f"{cents // 100:,}".replace(",", marks[0]) + f"{marks[1]}{cents % 100:02} €"
    assert to_number(text) == cents / 100


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("2024-03-04T10:00:00Z", ""),
        ("Published March 4th, 2024", ""),
        ("Mon, 4 Mar 2024 10:00", ""),
        ("4. März 2024", ""),
        ("4–6 March 2024", ""),
        ("4 de marzo de 2024", ""),
        ("4 марта 2024 г.", ""),
        ("2024年3月4日", ""),
        ("04.03.2024", ""),
        ("04/03/2024", "en-gb"),
        ("04/03/24", "fr"),
        ("3/4/2024", "en-us"),
    ],
)
def test_dates(text, language):
    assert to_date(text, language) == "2024-03-04"


@pytest.mark.parametrize("text", ["03/04/2024", "March 2024", "2 days ago", "31/02/2024"])
def test_what_is_not_one_date(text):
    with pytest.raises(Unreadable):
        to_date(text, "en")


@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["%d %B %Y", "%b %d, %Y"]))
def test_any_worded_date_reads_back(day, spelling):
    assert to_date(day.strftime(spelling)) == day.isoformat()


def test_a_time_is_kept():
    assert to_date_time("4 March 2024, 7:30 pm") == "2024-03-04T19:30:00"


def test_availability():
    yes = [
        "In stock (3 available)",
        "https://schema.org/InStock",
        "Only 2 left",
        "Auf Lager",
        "Yes",
    ]
    no = ["Out of stock", "schema.org/SoldOut", "Currently unavailable.", "Nicht lieferbar", "No"]
    assert [to_boolean(text) for text in yes + no] == [True] * 5 + [False] * 5
    for text in ("Ask in store", "Email me when available"):
        with pytest.raises(Unreadable):
            to_boolean(text)


@given(st.text("0123456789.,:/-–€$ PTHMKkmay½²٣", min_size=1, max_size=24) | st.text(min_size=1))
def test_no_text_breaks_a_transform(text):
    page = Page(Source(b"<p>", url="https://a.example/"))
    for transform in TRANSFORMS.values():
        try:
            assert isinstance(transform(text, page, "en"), str | int | float | None)
        except Unreadable as fault:
            assert str(fault)
