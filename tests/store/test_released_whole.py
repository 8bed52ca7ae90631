"""A database that an earlier release wrote opens whole, and survives a backup and a move."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from support.accounts import User
from support.jobs import finish, page
from support.released import KEY, ORIGIN, SETTINGS, everything
from support.service import Service, run_cli

RELEASED = Path(__file__).parent / "released"


def assert_holds(now, then, where=""):
    """A reply may have gained fields, and a log newer entries."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value, f"{where} {name}")
    elif isinstance(then, list):
        assert len(now) == len(then) or where.endswith("requests"), where
        for new, old in zip(now[::-1], then[::-1], strict=not where.endswith("requests")):
            assert_holds(new, old, where)
    else:
        assert now == then, where


@pytest.fixture
def released(home, store, site):
    """What was known of the database, which is now in place, with `site` for its site."""
    kind = "postgres" if store else "sqlite"
    script = (RELEASED / f"whole.{kind}.sql").read_text().replace(ORIGIN, site.url)
    home.mkdir(mode=0o700)
    (home / "secret.key").write_text(KEY)
    if store:
        with psycopg.connect(store["TAMIS_DATABASE_URL"]) as database:
            database.execute(script)
    else:
        with closing(sqlite3.connect(home / "tamis.db")) as database:
            database.executescript(script)
    site["/news"], site["/slow"] = page("After"), page("Slow")
    return json.loads((RELEASED / f"whole.{kind}.json").read_text())


def check(tamis, released, site):
    user = User(tamis, released["key"], "owner@mail.example")
    job, results = finish(user, released["unfinished"])
    assert (job["stopReason"], len(results)) == ("finished", 2)
    assert site.hits("/slow")[0].headers["Cookie"] == "session=crumb"
    shown = json.dumps(everything(user, released["unfinished"])).replace(site.url, released["site"])
    assert_holds(json.loads(shown), released["shown"])
    assert str(user.credits) == "12.05"
    return user


def check_that_the_watches_run(user, site):
    user = User(user.tamis, user.key, "owner@mail.example").log_in()
    for watch in user.get("/v1/watches")["watches"]:
        diff = user.post(f"/v1/watches/{watch['id']}/run").json()["change"]["diff"]
        assert "Members only" in diff
    assert [hit.headers["Cookie"] for hit in site.hits("/news")] == ["session=crumb", None, None]


def test_everything_is_there_and_can_be_moved(
    released, serve, store, site, home, postgres, tmp_path
):
    check(serve(**SETTINGS, **store), released, site)
    assert run_cli(home, "admin", "backup", tmp_path / "all.backup", **store).returncode == 0
    other = {} if store else {"TAMIS_DATABASE_URL": postgres.new_database()}
    with Service(tmp_path / "other", **SETTINGS, **other) as moved:
        restored = run_cli(moved.home, "admin", "restore", tmp_path / "all.backup", **other)
        assert "1 extractors, 2 jobs, 3 watches" in restored.stderr
        check_that_the_watches_run(check(moved, released, site), site)


def test_old_readings_of_a_watch_with_credentials_are_encrypted(released, serve, store, site, home):
    user = User(serve(**SETTINGS, **store), released["key"])
    connect = psycopg.connect if store else sqlite3.connect
    with closing(connect(store.get("TAMIS_DATABASE_URL") or home / "tamis.db")) as database:
        for table in ("watched_pages", "watch_readings", "watch_events", "deliveries"):
            which = "watch_id IN (SELECT id FROM watches WHERE has_credentials)"
            rows = database.execute(f"SELECT * FROM {table} WHERE {which}").fetchall()
            assert rows and "Members only" not in repr(rows)
    check_that_the_watches_run(user, site)
