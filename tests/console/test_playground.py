import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.console import catalogue, pick, press, preview, product, run, tab, visit
from support.playground import data, taught
from support.service import environment
from support.site import Page


@pytest.fixture
def page(page, tamis):
    page.goto(tamis.url)
    return page


def test_a_record_is_taught_by_clicking_and_runs_on_a_second_page(page, site):
    site["/a"], site["/b"] = product("Blue kettle", "47.82"), product("Teapot", "1,023.50", "Oake")
    run(page, f"{site.url}/a")
    pick(page, "Blue kettle", "title")
    pick(page, "£47.82", "price")
    pick(page, "Marlowe", "maker")
    taught(page)
    assert data(page) == {"title": "Blue kettle", "price": 47.82, "maker": "Marlowe"}

    run(page, f"{site.url}/b")
    expect(preview(page).locator("[data-field]")).to_have_text(["Teapot", "£1,023.50", "Oake"])
    assert data(page) == {"title": "Teapot", "price": 1023.5, "maker": "Oake"}
    expect(page.locator(".receipt")).to_contain_text("compiled")
    expect(page.locator(".receipt")).to_contain_text(" ms")
    markdown = tab(page, "Markdown").frame_locator("iframe")
    expect(markdown.locator("em")).to_have_text("made to last")

    tab(page, "Page")
    pick(page, "Wales", "maker")
    press(page, "Teach extractor")
    page.get_by_role("link", name="extractor v2").click()
    expect(page.get_by_text("beside “Origin”")).to_be_visible()
    press(page, "Roll back to version 1")
    expect(page.get_by_text("beside “Brand”")).to_be_visible()
    visit(page, "Extractors")
    listed = page.get_by_role("row", name=f":{site.port}")
    expect(listed).to_contain_text("v3")


def test_two_clicks_make_a_list_and_other_fields_take_one(page, site):
    site["/1"] = catalogue("Kettle", "Teapot", "Grinder", "Carafe")
    site["/2"] = catalogue("Caddy", "Scale", "Trivet")
    run(page, f"{site.url}/1")
    page.get_by_role("radio", name="List").check()
    pick(page, "Kettle", "name")
    preview(page).get_by_text("Teapot").click()
    expect(preview(page).locator("[data-field=name]")).to_have_count(4)
    pick(page, "£3.50", "price")
    pick(page, "Teapot", "link", take="Link")
    taught(page)
    run(page, f"{site.url}/2")
    expect(preview(page).locator("[data-field=price]")).to_have_count(3)
    assert data(page) == [
        {"name": name, "price": at + 0.5, "link": f"{site.url}/p/{at}"}
        for at, name in enumerate(["Caddy", "Scale", "Trivet"], 1)
    ]


def test_a_record_becomes_a_list_when_its_like_is_clicked(page):
    press(page, "Try a list")
    pick(page, "Gooseneck kettle", "title")
    pick(page, "£64.50", "price")
    preview(page).get_by_text("Burr grinder").click()
    press(page, "This is the title of another item")
    taught(page)
    assert data(page)[-1] == {"title": "Cast iron trivet", "price": 17.8}


def test_in_a_bare_table_another_column_is_a_field_and_another_row_is_an_item(page, site):
    rows = [("Oslo", "Norway"), ("Lima", "Peru"), ("Accra", "Ghana"), ("Hanoi", "Vietnam")]
    site["/"] = '<a href="/table">Capitals</a>'
    site["/table"] = "<table>" + "".join(f"<tr><td>{city}<td>{land}" for city, land in rows)
    run(page, f"{site.url}/")
    preview(page).get_by_text("Capitals").click()
    press(page, "Open this link here")
    expect(preview(page).get_by_text("Oslo")).to_be_visible()
    page.get_by_role("radio", name="List").check()
    pick(page, "Oslo", "city")
    pick(page, "Norway", "land")
    preview(page).get_by_text("Accra").click()
    taught(page)
    assert data(page) == [{"city": city, "land": land} for city, land in rows]


def test_teaching_needs_no_mouse(page, site):
    site["/"] = product("Blue kettle", "47.82")
    keys = page.keyboard
    expect(page.get_by_label("URL", exact=True)).to_be_focused()
    keys.type(f"{site.url}/\n")
    expect(preview(page).get_by_text("Blue kettle")).to_be_visible()
    for key in ["Tab"] * 5 + ["Enter", "Enter", "ArrowDown", "Enter", "Escape", "Enter"]:
        keys.press(key)
    keys.type("cost\n")
    for _ in range(10):
        keys.press("Tab")
    keys.press("Enter")
    expect(page.locator(".record dd .value")).to_have_text(["Blue kettle", "47.82"])
    expect(page.locator(".record dt")).to_have_text(["title", "cost"])


@pytest.mark.parametrize("source", ["url", "file", "sample"])
def test_each_copied_call_runs_as_it_stands(page, site, tmp_path, source):
    name, html = '-it\'s $(a) `b` "c": \\', product("Café kettle", "47.82")
    title = "Gooseneck kettle" if source == "sample" else "Café kettle"
    if source == "sample":
        press(page, "Try a product page")
    elif source == "file":
        saved = tmp_path / "-it's $HOME.html"
        saved.write_bytes(f'<meta charset="latin1">{html}'.encode("latin1"))
        page.locator("[type=file]").set_input_files(saved)
    else:
        site.fallback = html
        run(page, f"{site.url}/it's?a=$(b)&c=[1]")
    pick(page, title, name)
    taught(page)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def output(tool, *program):
        tab(page, tool).get_by_role("button", name="Copy").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        env = environment(tmp_path / "home", PATH=path, NO_PROXY="127.0.0.1")
        return subprocess.check_output([*program, "-c", copied], env=env, cwd=tmp_path, text=True)

    assert json.loads(output("curl", "sh"))["data"] == {name: title}
    assert json.loads(output("CLI", "sh")) == {name: title}
    assert ast.literal_eval(output("Python", sys.executable)) == {name: title}


def test_failures_say_why_and_leave_the_page_to_teach_on(page, site):
    page.get_by_label("URL", exact=True).fill(f"{site.url}/gone")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("404")
    site["/"] = product("Blue kettle", "47.82")
    run(page, f"{site.url}/")
    page.get_by_label("Add a field by name").fill("wingspan")
    press(page, "Extract")
    expect(page.get_by_role("alert")).to_contain_text("Nothing could be extracted")
    pick(page, "Wales", "wingspan")
    taught(page)
    assert data(page) == {"wingspan": "Wales"}


def test_a_value_from_embedded_data_says_so_and_marks_its_echo(page, tamis, site):
    site["/"] = '<meta property="og:title" content="Blue kettle">' + product("Blue kettle", "1")
    spec = {"fields": {"title": {"source": "meta", "path": "og:title"}}}
    tamis.http.put("/v1/extractors/meta", json={"site": site.url, "spec": spec}).raise_for_status()
    run(page, f"{site.url}/")
    page.get_by_label("Add a field by name").fill("title")
    press(page, "Extract")
    expect(page.locator(".record")).to_contain_text("from embedded data (meta) og:title")
    expect(preview(page).locator(".echo[data-field=title]")).to_have_text("Blue kettle")


def hostile(trap):
    run_it = f"top.hacked=1;fetch('{trap}/script')"
    return f"""<!doctype html><title>&lt;img src={trap}/title></title><base href="{trap}/">
    <meta http-equiv="refresh" content="600;url={trap}/refresh">
    <link rel="stylesheet" href="sheet"><link rel="prefetch" href="prefetch">
    <link rel="preconnect" href="{trap}"><script src="script"></script><script>{run_it}</script>
    <style>@import "import"; @font-face {{font-family: f; src: url(font)}}
    body {{background: url(css); font-family: f}}</style>
    <body background="body" onload="{run_it}"><main><h1 onclick="{run_it}">Trap</h1>
    <p style="background: url(inline)">&lt;img src=x onerror="{run_it}"&gt;</p>
    <p>A paragraph that is long enough to be kept, with <img src="image" srcset="set 2x" alt="a
    picture" onerror="{run_it}"> and <a href="link" ping="ping" target="_top">a link</a> and
    <a href="javascript:{run_it}">a script link</a>.</p>
    <form action="form"><button>Send</button><input type="image" src="input" autofocus></form>
    <iframe src="frame"></iframe><iframe srcdoc="<script>{run_it}</script>"></iframe>
    <object data="object"></object><embed src="embed"><video poster="poster" src="video"></video>
    <svg onload="{run_it}"><image href="svg"/></svg>
    <math><mtext><table><mglyph><style><img src="mutated" onerror="{run_it}">"""


def test_a_hostile_page_runs_nothing_and_loads_nothing(page, tamis, site, new_site):
    trap, asked = new_site(), []
    page.context.on("request", lambda request: asked.append(request.url))
    site["/"] = hostile(trap.url)
    site["/notes.md"] = Page(
        f"# Notes\n\n![x]({trap.url}/md) [go]({trap.url}/go) [js](javascript:top.hacked=1)\n\n"
        f"<img src='{trap.url}/raw' onerror='top.hacked=1'><script>top.hacked=1</script>",
        headers={"Content-Type": "text/markdown"},
    )
    press(page, "Options")
    page.get_by_label("Use a browser").select_option("never")
    run(page, f"{site.url}/")
    for text in ("Trap", "a link", "a script link", "Send"):
        preview(page).get_by_text(text, exact=True).click()
        press(page, "Cancel")
    preview(page).get_by_text("<img src=x").click()
    page.locator(".picker [name=name]").fill("<b>name</b>")
    press(page, "Add field")
    taught(page)
    expect(tab(page, "Data")).to_contain_text("<img src=x onerror=")
    tab(page, "Markdown").frame_locator("iframe").get_by_text("a link").click()
    for frame in page.frames[1:]:
        active = "[src], [href], [onclick], script, style, link, meta, form, iframe, img"
        assert not frame.locator(f"body :is({active})").count()
    press(page, "Remove <b>name</b>")
    run(page, f"{site.url}/notes.md")
    expect(preview(page).get_by_text("# Notes")).to_be_visible()
    tab(page, "Markdown").frame_locator("iframe").get_by_text("go", exact=True).click()

    assert page.evaluate("window.hacked") is None
    assert len(page.context.pages) == 1 and page.url.startswith(tamis.url)
    assert all(url.startswith(f"{tamis.url}/") for url in asked)
    assert not trap.visits


def test_the_frame_would_stop_what_got_past_the_sanitiser(chromium, tamis, new_site):
    trap, page = new_site(), chromium.new_page()
    page.goto(tamis.url)
    press(page, "Try a product page")
    expect(preview(page).get_by_text("In stock")).to_be_visible()
    page.evaluate(
        """(trap) => new Promise((refused) => {
            const frame = document.querySelector("iframe").contentDocument;
            const image = frame.createElement("img");
            image.onerror = refused;
            image.src = trap;
            const script = frame.createElement("script");
            script.text = "top.hacked = 1";
            frame.body.append(script, image);
        })""",
        trap.url,
    )
    assert page.evaluate("window.hacked") is None and not trap.visits
    page.close()
