"""Steps in the playground, and a list with two like numbers in each record."""

import json

from playwright.sync_api import expect

from support.console import press, tab


def projects(start, *names):
    items = "".join(
        f'<li class="project"><h3>{name}</h3><div class="facts"><a class="fact" href="/s">{n}</a> '
        f'<a class="fact" href="/f">{n + 5}</a></div></li>'
        for n, name in zip(range(start, start + 999, 10), names, strict=False)
    )
    return f"<!doctype html><title>Projects</title><main><h1>Projects</h1><ul>{items}</ul></main>"


def shows(page, title):
    return tab(page, title).locator("pre").inner_text()


def data(page):
    return json.loads(shows(page, "JSON"))


def taught(page):
    press(page, "Teach extractor")
    expect(page.locator(".advice")).to_contain_text("Taught.")
