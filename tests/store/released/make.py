"""Made `home.sql` and `export.json`, through the HTTP API of the release at commit bc6147f.

    PYTHONPATH=RELEASE/src:tests python tests/store/released/make.py

They stand for what users have stored. Never make them again with later code.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from support.released import KNOWN_PAGES, SITES, TAUGHT
from support.service import Service

HERE = Path(__file__).parent
WRITTEN = {
    "root": "article",
    "fields": {
        "title": {"selector": "h1"},
        "price": {"selector": ".trade"},
        "sku": {"label": "SKU"},
    },
}


def fill(tamis):
    """Returns the id of each site's extractor."""
    ids = {}
    for name, site in SITES.items():
        shop = site.shop(tamis)
        if name in TAUGHT:
            assert not shop.teach(site.lesson(TAUGHT[name]))["warnings"], name
        if name == "written":
            body = {"site": shop.url, "fields": site.fields, "spec": WRITTEN}
            tamis.http.put("/v1/extractors/by-hand", json=body).raise_for_status()
        for n in KNOWN_PAGES:
            reply = shop.product(n, site.page)
            assert reply.get("data") == site.answer(n), (name, reply)
            ids[name] = reply["meta"]["extractor"]["id"]
    return ids


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        with Service(home) as tamis:
            export = tamis.http.get(f"/v1/extractors/{fill(tamis)['nested']}").json()
        (HERE / "export.json").write_text(json.dumps(export, indent=2) + "\n")
        with closing(sqlite3.connect(home / "tamis.db")) as database:
            (HERE / "home.sql").write_text("\n".join(database.iterdump()) + "\n")


if __name__ == "__main__":
    main()
