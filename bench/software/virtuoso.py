"""React and react-virtuoso show a few books at a time; a crawl must give back all of them."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from rig import ROOT
from rig.books import books, crawl_matches
from support.browsers import script
from support.site import Page, Site

BOOKS = books(240)
FIELDS = ["title", "author", "price:number", "link:url"]
FORMS = ["list", "window", "endless", "button", "grouped", "grid", "table"]
_PACKAGES = ["react@19", "react-dom@19", "react-virtuoso@4", "esbuild@0.28"]
_SHELL = """<!doctype html><html lang="en"><title>Books</title>
<style>.grid {display: flex; flex-wrap: wrap} .cell {width: 25%}</style>
<div id="root"></div><script src="/app.js"></script>"""


def bundle():
    """The app as one script. Its packages are installed first, if need be."""
    home = ROOT / ".cache" / "virtuoso"
    modules = home / "node_modules"
    if not (modules / ".bin/esbuild").exists():
        home.mkdir(parents=True, exist_ok=True)
        quiet = ["--no-package-lock", "--no-audit", "--no-fund", "--silent"]
        subprocess.run(["npm", "install", "--prefix", home, *quiet, *_PACKAGES], check=True)
    command = [modules / ".bin/esbuild", Path(__file__).with_suffix(".jsx")]
    command += ["--bundle", "--minify", "--jsx=automatic"]
    return subprocess.check_output(command, env=os.environ | {"NODE_PATH": str(modules)})


def _batch(visit):
    address = urlsplit(visit.path)
    if address.path != "/api":
        return None
    start, most = (int(parse_qs(address.query)[name][0]) for name in ("from", "most"))
    body = json.dumps(BOOKS[start : start + most])
    return Page(body, headers={"Content-Type": "application/json"}, delay=0.3)


@contextmanager
def serving():
    """The site's address."""
    with Site() as site:
        site["/app.js"], site.fallback = script(bundle()), _batch
        for form in FORMS:
            site[f"/{form}"] = _SHELL
        yield site.url


def check() -> bool:
    with serving() as url:
        expected = [book | {"link": f"{url}/books/{book['id']}"} for book in BOOKS]
        results = [
            crawl_matches(f"react-virtuoso {form}", f"{url}/{form}", FIELDS, expected)
            for form in FORMS
        ]
    return all(results)
