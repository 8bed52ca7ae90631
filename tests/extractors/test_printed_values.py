import pytest


def sheet(value, language="en"):
    rows = f"<tr><th>Maker<td>Acme<tr><th>Reading<td>{value}<tr><th>Town<td>Leeds"
    return f"<html lang={language}><main><h1>Thing</h1><table>{rows}</table></main>"


@pytest.mark.parametrize(
    ("printed", "kind", "value"),
    [
        ("$19<sup>99</sup>", "number", 19.99),
        ("<b>1.219</b><b class=cents>99</b> €", "number", 1219.99),
        ("6.02 × 10<sup>23</sup>", "number", 6.02e23),
        ("3–5 June 2025", "date", "2025-06-03"),
        ("Bientôt disponible", "boolean", None),
    ],
)
def test_a_value_is_read_whole_or_not_at_all(tamis, site, printed, kind, value):
    reply = tamis.scrape(site.url, html=sheet(printed), fields={"maker": "string", "reading": kind})
    assert reply["data"]["reading"] == value


def test_one_date_settles_the_order_of_its_column(tamis, site):
    rows = "<tr><td>Fair<td>25/03/2025<tr><td>Gala<td>03/04/2025<tr><td>Race<td>30/04/2025"
    html = f"<html lang=en-US><table><tr><th>Event<th>Date{rows}</table>"
    reply = tamis.scrape(site.url, html=html, fields={"event": "string", "date": "date"}, list=True)
    assert reply["data"][1]["date"] == "2025-04-03"


def test_a_rule_that_names_no_place_is_refused(tamis, site):
    pages = [{"url": site.url, "html": sheet("x"), "data": {"maker": "Acme"}}]
    made = tamis.post("/v1/extractors", fields=["maker"], pages=pages).json()
    refused = tamis.http.put(f"/v1/extractors/{made['id']}", json={"fields": {"maker": {}}})
    assert "selector" in refused.json()["error"]["message"]


def test_a_logo_class_on_the_body_does_not_make_the_heading_the_sites_name(tamis, site):
    html = (
        "<body class=custom-logo><article><h1>Blue kettle</h1><h4 class=title>Care</h4></article>"
    )
    assert tamis.scrape(site.url, html=html, fields=["title"])["data"] == {"title": "Blue kettle"}


def test_a_page_saved_by_an_xml_tool_is_read_past_its_frames(tamis, site):
    html = '<div><iframe src="/advert"/></div><div>' + sheet("7") + "</div>"
    assert tamis.scrape(site.url, html=html, fields=["maker"])["data"] == {"maker": "Acme"}
