"""Steps in the console's jobs, watches and extractors."""

from support.console import press

FIELDS = {"title": "string", "price": "number"}


def downloaded(page, kind):
    """The file's name and lines."""
    press(page, "Download")
    page.get_by_label("Format").select_option(label=kind)
    with page.expect_download() as download:
        press(page, "Save")
    return download.value.suggested_filename, download.value.path().read_text().splitlines()


def teach(tamis, url):
    pages = [{"url": url, "data": {"title": "Kettle", "price": 47.82}}]
    return tamis.post("/v1/extractors", fields=FIELDS, pages=pages).json()["id"]


def check_it_fits_a_phone(page):
    """Nothing that is shown lies beyond the screen's edge, even in a box that scrolls."""
    size = page.viewport_size
    page.set_viewport_size({"width": 375, "height": 700})
    beyond = page.evaluate("""[...document.querySelectorAll(":is(main, dialog) *")]
        .filter((element) => element.getBoundingClientRect().right > 375)
        .map((element) => element.outerHTML.slice(0, 80))""")
    assert not beyond
    page.set_viewport_size(size)
