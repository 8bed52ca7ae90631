"""A download from the server is the file that the CLI writes."""

import sqlite3
from contextlib import closing
from threading import Event

import pyarrow.parquet
import pytest
from python_calamine import CalamineWorkbook

from support.console import product
from support.jobs import finish, start
from support.service import run_cli

SCRAPE = {"fields": {"title": "string", "price": "number"}}


def content(path):
    if path.suffix == ".xlsx":
        book = CalamineWorkbook.from_path(path)
        return book.get_sheet_by_name("records", load_merged_cells=False).to_python()
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path)
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            return list(database.iterdump())
    return path.read_bytes()


def assert_same(tamis, tmp_path, route, command, kind):
    ours, theirs = tmp_path / f"server.{kind}", tmp_path / f"cli.{kind}"
    ours.write_bytes(tamis.http.get(f"{route}/download", params={"format": kind}).content)
    run_cli(tmp_path / "home", *command, "-o", theirs, TAMIS_URL=tamis.url)
    assert content(ours) == content(theirs) and "Kettle" in str(content(ours)), kind


def test_a_job_in_every_format(tamis, site, tmp_path):
    site["/a"], site["/b"] = product("=Kettle", "47.82"), product("Théière", "12.00")
    urls = [f"{site.url}/{name}" for name in ("b", "gone", "a", "b")]
    finish(tamis, job := start(tamis, "/v1/batches", urls=urls, scrape=SCRAPE))
    route = f"/v1/jobs/{job}"
    for kind in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "sqlite"):
        assert_same(tamis, tmp_path, route, ["jobs", "results", job], kind)
    assert tamis.http.get(f"{route}/request").json()["request"] == {"urls": urls, "scrape": SCRAPE}
    failures = tamis.http.get(f"{route}/results?failed=true").json()["results"]
    assert [failure["url"] for failure in failures] == [urls[1]]
    assert "'xlsx'" in tamis.http.get(f"{route}/download?format=xls").json()["error"]["message"]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_watchs_readings(tamis, site, tmp_path, kind):
    site["/"] = product("=Kettle", "47.82")
    watch = tamis.post("/v1/watches", url=site.url, scrape=SCRAPE).json()["id"]
    site["/"] = product("=Kettle", "39.99")
    tamis.post(f"/v1/watches/{watch}/run")
    assert_same(tamis, tmp_path, f"/v1/watches/{watch}", ["watch", "export", watch], kind)


def test_an_unfinished_jobs_file_is_named_partial(tamis, site):
    release = Event()
    site["/"] = lambda _: release.wait(60) and product("Kettle", "1")
    job = start(tamis, "/v1/batches", urls=[site.url], scrape={"cookies": {"session": "hush"}})

    def name():
        return tamis.http.get(f"/v1/jobs/{job}/download").headers["Content-Disposition"]

    assert f"{job}.partial.csv" in name()
    asked = tamis.http.get(f"/v1/jobs/{job}/request")
    assert asked.json()["hasCredentials"] and "hush" not in asked.text
    release.set()
    finish(tamis, job)
    assert f"{job}.csv" in name()
