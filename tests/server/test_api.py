import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.service import run_cli, wait_until
from support.site import Page

HTML = "<title>Kettle</title><h1>Blue kettle</h1><p>It boils water.</p>"
MIB = 2**20


def nested(levels):
    schema = {"type": "string"}
    for _ in range(levels):
        schema = {"type": "object", "properties": {"inner": schema}}
    return schema


@pytest.mark.parametrize(
    ("body", "code", "said"),
    [
        ({}, "invalid_request", "'url'"),
        ({"html": HTML, "max_age_ms": 1}, "invalid_request", "maxAgeMs"),
        ({"html": HTML, "formats": ["markdwn"]}, "invalid_request", "nearest is 'markdown'"),
        ({"html": HTML, "timeoutMs": 5}, "invalid_request", "timeoutMs"),
        ({"html": HTML, "timeoutMs": "500"}, "invalid_request", "timeoutMs"),
        ({"html": HTML, "headers": {"Host": "a"}}, "invalid_request", "Host"),
        ({"html": HTML, "headers": {"A": "b\r\nC: d"}}, "invalid_request", "forbids"),
        ({"html": HTML, "includeSelectors": ["p["]}, "invalid_request", "p["),
        ({"file": "not base64!"}, "invalid_request", "base64"),
        ({"url": "http://"}, "invalid_request", "URL"),
        ({"html": HTML, "fields": [f"f{n}" for n in range(201)]}, "too_large", "200"),
        ({"html": HTML, "fields": nested(9)}, "too_large", "8"),
        (
            {"html": HTML, "fields": {"properties": {"a": {"$ref": "#"}}}},
            "invalid_request",
            "recursive",
        ),
        ({"html": HTML, "fields": {"$ref": "https://a.example/s"}}, "invalid_request", "remote"),
    ],
)
def test_bad_requests_name_their_cause(tamis, body, code, said):
    error = tamis.scrape(**body)["error"]
    assert (error["code"], error["retryable"]) == (code, False)
    assert said in error["message"]


@pytest.mark.parametrize(
    ("method", "path", "content", "status"),
    [
        ("GET", "/nowhere", None, 404),
        ("GET", "/v1/scrape", None, 405),
        ("GET", "/v1/extractors/a%00b", None, 400),
        ("POST", "/v1/scrape", b"{", 400),
        ("POST", "/v1/scrape", b"[" * 100_000, 400),
        ("POST", "/v1/scrape", b'{"\\ud800": "\xff"}', 400),
        ("POST", "/v1/scrape", b'{"\\ud800": 1}', 400),
    ],
)
def test_every_failure_has_the_envelope_and_an_id(tamis, method, path, content, status):
    headers = {"Content-Type": "application/json"}
    response = tamis.http.request(method, path, content=content, headers=headers)
    assert response.status_code == status
    assert set(response.json()["error"]) == {"code", "message", "retryable", "details"}
    wait_until(lambda: response.headers["X-Request-Id"] in tamis.log)


def test_size_limits(tamis):
    assert tamis.scrape(html="a" * (16 * MIB + 1))["error"]["code"] == "too_large"
    with socket.create_connection(("127.0.0.1", tamis.port)) as client:
        client.sendall(
            b"POST /v1/scrape HTTP/1.1\r\nHost: localhost\r\nContent-Length: 70000000\r\n\r\n"
        )
        assert client.recv(100).startswith(b"HTTP/1.1 413")
    chunked = tamis.http.post("/v1/scrape", content=(b" " * MIB for _ in range(65)))
    assert chunked.json()["error"]["code"] == "too_large"


def test_deep_nesting_is_flattened_and_read(tamis):
    assert "At the bottom" in tamis.scrape(html="<div>" * 200_000 + "At the bottom")["markdown"]


def test_slow_work_ends_at_its_deadline_and_harms_no_other(tamis):
    heavy = "<div><p>a <b>b</b></p>" * 500_000
    assert tamis.scrape(html=heavy, timeoutMs=150)["error"]["code"] == "timeout"
    assert "Blue kettle" in tamis.scrape(html=HTML, excludeSelectors=["p"])["markdown"]


def test_a_reply_has_only_what_was_asked_for(tamis):
    file = base64.b64encode("<meta charset=latin1><p>café</p>".encode("latin1")).decode()
    response = tamis.post("/v1/scrape", file=file, formats=["text"])
    assert set(response.json()) == {"url", "finalUrl", "text", "metadata", "warnings", "meta"}
    assert response.json()["text"].strip() == "café"
    assert [response.headers[f"X-Tamis-{h}"] for h in ("Tier", "Egress")] == ["read", "none"]


def test_progress_events_end_in_a_result_or_an_error(tamis, site):
    site["/"] = HTML

    def events(url):
        headers = {"Accept": "text/event-stream"}
        lines = tamis.http.post("/v1/scrape", json={"url": url}, headers=headers).text.split("\n")
        return [line[7:] for line in lines if line.startswith("event")], json.loads(lines[-3][6:])

    names, reply = events(site.url)
    assert (set(names[:-1]), names[-1]) == ({"progress"}, "result")
    assert "Blue kettle" in reply["markdown"]
    names, reply = events(site.url + "/gone")
    assert (names[-1], reply["error"]["details"]["status"]) == ("error", 404)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example:80"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Authorization": "Bearer anything"}, 200),
    ],
)
def test_web_pages_cannot_use_the_server(tamis, headers, status):
    assert tamis.http.get("/v1/extractors", headers=headers).status_code == status


def test_a_key_a_public_url_and_cors(serve):
    app = "https://app.example"
    tamis = serve(
        TAMIS_API_KEY="right", TAMIS_PUBLIC_URL="https://tamis.example", TAMIS_CORS_ORIGINS=app
    )
    wrong = {"Authorization": "Bearer wrong"}
    assert tamis.http.get("/v1/extractors", headers=wrong).status_code == 401
    assert tamis.http.get("/health", headers=wrong).status_code == 200
    allowed = tamis.http.get("/v1/extractors", headers={"Host": "tamis.example", "Origin": app})
    assert (allowed.status_code, allowed.headers["Access-Control-Allow-Origin"]) == (200, app)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--host", "0.0.0.0"], "TAMIS_API_KEY"),
        (["--allow-networks", "lan"], "TAMIS_ALLOW_NETWORKS"),
    ],
)
def test_unsafe_or_bad_settings_stop_the_server(home, flags, said):
    done = run_cli(home, "serve", "--port", "0", *flags)
    assert done.returncode == 2
    assert said in done.stderr


def test_admission_is_bounded_and_shutdown_is_graceful(serve, site):
    tamis, release = serve(TAMIS_MAX_RUNNING="1", TAMIS_MAX_WAITING="0"), Event()
    site["/"] = lambda _: release.wait(60) and Page(HTML, delay=0.5)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(tamis.scrape, site.url + "/#secret", headers={"X-Key": "secret"})
        wait_until(lambda: site.hits("/"))
        refused = tamis.post("/v1/scrape", html=HTML)
        assert (refused.json()["error"]["code"], refused.headers["Retry-After"]) == (
            "overloaded",
            "1",
        )
        tamis.process.terminate()
        release.set()
    assert "Blue kettle" in held.result()["markdown"]
    assert tamis.process.wait(30) == 0
    assert all("event" in json.loads(line) for line in tamis.log.splitlines())
    assert "secret" not in tamis.log
    assert not (tamis.home / "server.json").exists()


def test_the_data_folder_is_private(tamis):
    assert all(path.stat().st_mode & 0o077 == 0 for path in [tamis.home, *tamis.home.iterdir()])


def test_an_ephemeral_server_leaves_nothing(serve):
    tamis = serve("--ephemeral")
    pages = [{"html": HTML, "data": {"name": "Blue kettle"}}]
    assert tamis.post("/v1/extractors", fields=["name"], pages=pages).status_code == 201
    assert tamis.scrape(html=HTML, fields=["name"])["data"] == {"name": "Blue kettle"}
    assert not tamis.home.exists()


def test_an_extractor_survives_kill_9(serve, store):
    tamis = serve(**store)
    pages = [{"html": HTML, "data": {"name": "Blue kettle"}}]
    assert tamis.post("/v1/extractors", fields=["name"], pages=pages).status_code == 201
    reply = tamis.restart().scrape(html=HTML.replace("Blue", "Red"), fields=["name"])
    assert (reply["data"], reply["meta"]["tier"]) == ({"name": "Red kettle"}, "compiled")


def test_metrics(tamis, site):
    site["/"] = Page("Slow down", 429, {"Retry-After": "900"})
    tamis.scrape(html=HTML)
    tamis.scrape(site.url)
    text = tamis.http.get("/metrics").text
    shown = {
        (s.name, *s.labels.values())
        for f in text_string_to_metric_families(text)
        for s in f.samples
    }
    for name, label in [
        ("scrapes_total", "read"),
        ("blocks_total", "rate_limited"),
        ("scrape_seconds_count", "read"),
        ("queue_depth", "waiting"),
    ]:
        assert any(sample[0] == f"tamis_{name}" and label in sample for sample in shown), name
    assert "tamis_heals_total" in text
