"""Correcting, and what the playground says about it."""

import csv
import json

import pytest
from playwright.sync_api import expect

from support.console import catalogue, pick, press, preview, product, run
from support.playground import data, projects, shows, taught


@pytest.fixture
def page(page, tamis):
    page.goto(tamis.url)
    return page


def start_list(page, first, second):
    page.get_by_role("radio", name="List").check()
    pick(page, first, "name")
    preview(page).get_by_text(second, exact=True).click()


def test_a_correction_keeps_the_list_and_replaces_the_old_example(page, site):
    site["/1"], site["/2"] = (
        projects(100, "ash", "birch", "cedar"),
        projects(500, "elm", "fir", "oak"),
    )
    run(page, f"{site.url}/1")
    start_list(page, "ash", "birch")
    pick(page, "100", "count")
    taught(page)
    pick(page, "125", "count")
    expect(page.locator(".example")).to_have_text(["ash", "birch", "125"])
    press(page, "Remove the example birch")
    taught(page)
    assert [row["count"] for row in data(page)] == [105, 115, 125]

    run(page, f"{site.url}/2")
    pick(page, "500", "count")
    preview(page).get_by_text("505").click()
    press(page, "Teach extractor")
    expect(page.locator(".example.missing")).to_have_text("505")
    assert [row["name"] for row in data(page)] == ["elm", "fir", "oak"]
    press(page, "Remove the example 505")
    taught(page)
    assert data(page) == [
        {"name": "elm", "count": 500},
        {"name": "fir", "count": 510},
        {"name": "oak", "count": 520},
    ]


def test_the_clicked_element_wins_over_its_twins(page, site):
    def shop(name, long_name):
        linked = json.dumps({"@type": "Product", "name": long_name})
        return (
            f'<script type="application/ld+json">{linked}</script><h1>{long_name}</h1>'
            f'<p>Made by hand.</p><div class="box"><b>Model</b><span>: {name}</span></div>'
        )

    site["/a"], site["/b"] = shop("Alder", "Alder"), shop("Rowan", "Rowan table lamp, blue")
    run(page, f"{site.url}/a")
    pick(page, ": Alder", "title")
    taught(page)
    run(page, f"{site.url}/b")
    assert data(page) == {"title": "Rowan"}


def test_an_example_that_the_result_lacks_is_not_called_taught(page, site):
    site["/"] = product("Blue kettle", "47.82")
    page.set_viewport_size({"width": 375, "height": 700})
    run(page, f"{site.url}/")
    preview(page).get_by_text("Wales").click()
    page.locator(".picker [name=value]").fill("Scotland")
    press(page, "Add field")
    press(page, "Teach extractor")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    pick(page, "Blue kettle", "title")
    press(page, "Teach extractor")
    expect(page.locator(".advice")).to_contain_text("The result lacks 1 example")
    expect(page.locator(".example.missing")).to_have_text("Scotland")
    press(page, "Remove the example Scotland")
    taught(page)


def test_a_title_with_a_highlighted_word_is_picked_whole(page, site):
    hit = '<span class="searchmatch">tea</span>'
    site["/"] = catalogue(f"Green {hit}", "Kettle", f"Iced {hit} jug", "Big <mark>tea</mark> tin")
    run(page, f"{site.url}/")
    start_list(page, "Green", "Kettle")
    expect(preview(page).locator("[data-field=name]")).to_have_count(4)
    taught(page)
    names = ["Green tea", "Kettle", "Iced tea jug", "Big tea tin"]
    assert [row["name"] for row in data(page)] == names


def test_a_file_is_taught_for_the_site_that_it_was_saved_from(page, tamis, tmp_path):
    (saved := tmp_path / "kettle.html").write_text(product("Blue kettle", "47.82"))
    press(page, "Options")
    address = page.get_by_label("A file was saved from")
    address.fill("https://first.example/kettle")
    page.locator("[type=file]").set_input_files(saved)
    pick(page, "Marlowe", "maker")
    expect(address).to_have_value("https://first.example/kettle")
    address.fill("https://second.example/kettle")
    taught(page)
    sites = {one["site"] for one in tamis.http.get("/v1/extractors").json()["extractors"]}
    assert "second.example" in sites and "first.example" not in sites


def test_one_click_accepts_a_suggestion(page, site):
    def stall(name, code):
        return product(name, "5.00").replace("<table>", f"<p>{code}</p><p>B-17</p><table>")

    site["/a"], site["/b"] = stall("Blue kettle", "KT-2210"), stall("Teapot", "TP-0457")
    run(page, f"{site.url}/a")
    for name in ("title", "batch_code"):
        page.get_by_label("Add a field by name").fill(name)
        page.keyboard.press("Enter")
    press(page, "Extract")
    expect(page.locator(".suggestions")).to_contain_text("KT-2210")
    expect(page.locator(".playground")).not_to_contain_text("tamis teach")
    preview(page).get_by_role("button", name="batch_code: KT-2210", exact=True).click()
    expect(page.locator(".advice")).to_contain_text("Taught.")
    expect(page.locator(".suggestions")).to_have_count(0)
    run(page, f"{site.url}/b")
    assert data(page) == {"title": "Teapot", "batch_code": "TP-0457"}


def test_arrays_fresh_snippets_and_the_table_to_take_away(page, site):
    tags = "".join(f'<li class="tag">{tag}</li>' for tag in ("steel", "blue", "large"))
    site["/"] = product("=Kettle", "47.82") + f"<ul>{tags}</ul>"
    run(page, f"{site.url}/")
    page.get_by_label("Add a field by name").fill("tags:string[]")
    page.keyboard.press("Enter")
    pick(page, "steel", "tags")
    pick(page, "blue", "tags")
    pick(page, "=Kettle", "the_name_that_the_maker_gave_it")
    name = page.locator(".fields .field").last
    assert name.evaluate("(name) => name.scrollWidth <= name.clientWidth")
    taught(page)
    with page.expect_download() as saved:
        press(page, "Download CSV")
    rows = list(csv.reader(saved.value.path().read_text("utf-8-sig").splitlines()))
    assert rows[1:] == [['["steel", "blue", "large"]', "'=Kettle"]]
    press(page, "Copy the table")
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("tags\tthe_name")

    press(page, "Remove tags")
    expect(page.locator(".stale").first).to_be_visible()
    assert "tags" not in shows(page, "CLI")


def test_a_click_outside_the_list_turns_red_and_the_right_one_replaces_it(page, site):
    filters = "".join(f"<li><a href='/?by={n}'>By {n}</a></li>" for n in "XYZ")
    site["/"] = catalogue("Kettle", "Teapot", "Caddy") + f"<div><ul>{filters}</ul></div>"
    run(page, f"{site.url}/")
    start_list(page, "Kettle", "Teapot")
    pick(page, "By X", "cost")
    press(page, "Teach extractor")
    expect(page.locator(".example.missing")).to_have_text("By X")
    pick(page, "£1.50", "cost")
    expect(page.locator(".example")).to_have_text(["Kettle", "Teapot", "£1.50"])
    taught(page)
    assert [row["name"] for row in data(page)] == ["Kettle", "Teapot", "Caddy"]


@pytest.mark.parametrize("step", ["Watch for changes", "Crawl with these fields"])
def test_a_next_step_teaches_what_is_new(page, tamis, site, step):
    site["/"] = product("Kettle", "47.82")
    run(page, f"{site.url}/")
    pick(page, "Marlowe", "ref")
    taught(page)
    pick(page, "Wales", "ref")
    press(page, step)
    expect(page.get_by_role("dialog").get_by_label("Fields")).to_have_value("ref:string")
    assert tamis.scrape(f"{site.url}/", fields={"ref": "string"})["data"] == {"ref": "Wales"}
