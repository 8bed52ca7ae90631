"""Made `whole.*`, through the HTTP API of the release at commit bc6147f, on each database.

    PYTHONPATH=RELEASE/src:tests python tests/store/released/make_whole.py

They stand for what users have stored. Never make them again with later code.
"""

import json
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from threading import Event

from support.accounts import User
from support.jobs import crawl, page, start, status
from support.postgres import Postgres, find_programs
from support.released import KEY, ORIGIN, SETTINGS, everything
from support.service import Service, run_cli, wait_until
from support.shop import FIELDS, classic, values
from support.site import Site

HERE = Path(__file__).parent


def fill(tamis, site, database):
    """Returns an account's key and email, and all that the API shows it."""
    user, never = User(tamis, email="owner@mail.example"), Event()
    user = user.with_scopes(*user.get("/v1/account/keys")["keys"][0]["scopes"])
    User(tamis, email="other@mail.example")
    run_cli(tamis.home, "admin", "grant", user.email, "2.05", **database)
    site["/"], site["/p/0"], site["/hook"] = page("Home", "/p/0", "/gone"), classic(0), ""
    site["/news"], site["/slow"] = page("Before"), lambda _: never.wait(60)
    hook = {"webhook": {"url": site.url + "/hook"}}
    example = {"url": site.url + "/p/0", "data": values(0)}
    user.post("/v1/extractors", fields=FIELDS, pages=[example]).raise_for_status()
    crawl(user, site.url, scrape={"fields": FIELDS}, excludePaths=["/about"], **hook)
    for options in ({}, hook, hook | {"scrape": {"cookies": {"session": "crumb"}}}):
        site["/news"] = page("Before")
        path = (
            "/v1/watches/"
            + user.post("/v1/watches", url=site.url + "/news", **options).json()["id"]
        )
        site["/news"] = page("Members only")
        user.post(path + "/run").raise_for_status()
        user.http.patch(path, json={"paused": True}).raise_for_status()
    urls = [site.url + "/", site.url + "/slow"]
    unfinished = start(user, "/v1/batches", urls=urls, scrape={"cookies": {"session": "crumb"}})
    wait_until(lambda: status(user, unfinished)["completed"] and len(site.hits("/hook")) == 3)
    wait_until(lambda: len(user.get("/v1/account/requests")["requests"]) >= 10)
    return {"key": user.key, "unfinished": unfinished, "shown": everything(user, unfinished)}


def make(name, database, dump):
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        home = Path(folder) / "home"
        home.mkdir()
        (home / "secret.key").write_text(KEY)
        with Service(home, **SETTINGS, **database) as tamis:
            known = json.dumps(fill(tamis, site, database), default=float)
        # So that the test can put its own site in the place of this one.
        text = dump(home).replace(site.url, ORIGIN)
        (HERE / f"whole.{name}.sql").write_text(text)
        (HERE / f"whole.{name}.json").write_text(json.dumps({"site": site.url} | json.loads(known)))


def dump_sqlite(home):
    with closing(sqlite3.connect(home / "tamis.db")) as database:
        return "\n".join(database.iterdump()) + "\n"


def main():
    make("sqlite", {}, dump_sqlite)
    with Postgres(programs := find_programs()) as server:
        url = server.new_database()
        command = [programs / "pg_dump", "--inserts", "--no-owner", "--exclude-schema=dbos", url]

        def dump(_):
            lines = subprocess.check_output(command, text=True).splitlines(True)
            return "".join(
                line for line in lines if line.strip() and line[:2] not in ("--", "\\r", "\\u")
            )

        make("postgres", {"TAMIS_DATABASE_URL": url}, dump)


if __name__ == "__main__":
    main()
