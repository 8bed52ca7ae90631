import base64
import gzip
import json
import quopri
from io import BytesIO

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from support.service import run_cli
from support.site import Page

PAGE = '<title>Café</title><h1>Café</h1><p class="price">£4.50</p><p><a href="b">Crème</a></p>'
URL = "https://cafe.test/menu/a"
READ = "# Café\n\n£4.50\n\n[Crème](https://cafe.test/menu/b)"


def mhtml(charset="utf-8"):
    head = (
        "From: <Saved by a browser>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n"
        '\ttype="text/html";\r\n\tboundary="--B"\r\n\r\n'
        f'----B\r\nContent-Type: text/html; charset="{charset}"\r\n'
        f"Content-Transfer-Encoding: quoted-printable\r\nContent-Location: {URL}\r\n\r\n"
    )
    tail = b"\r\n----B\r\nContent-Type: text/css\r\n\r\np { color: red }\r\n----B--\r\n"
    return head.encode() + quopri.encodestring(PAGE.encode(charset)) + tail


def warc(*responses, compressed=False):
    archive = BytesIO()
    writer = WARCWriter(archive, gzip=compressed)
    writer.write_record(writer.create_warcinfo_record("a.warc", {"software": "a test"}))
    for url, status, headers, body in responses:
        sent = StatusAndHeaders(status, list(headers.items()), "HTTP/1.1")
        record = writer.create_warc_record(
            url, "response", BytesIO(body), len(body), http_headers=sent
        )
        writer.write_record(record)
    return archive.getvalue()


HTML = {"Content-Type": "text/html; charset=utf-8"}
RESPONSES = [
    (URL, "200 OK", HTML | {"Content-Encoding": "gzip"}, gzip.compress(PAGE.encode())),
    (f"{URL}.png", "200 OK", {"Content-Type": "image/png"}, b"\x89PNG"),
    (f"{URL}/old", "301 Moved", HTML, b"Moved"),
    (f"{URL}/gone", "404 Not Found", HTML, b"Gone"),
    (f"{URL}/last", "200 OK", HTML, b"<p>The last page of all.</p>"),
]


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def given(tamis, body, **options):
    return tamis.scrape(file=base64.b64encode(body).decode(), **options)


@pytest.mark.parametrize(
    "body",
    [
        mhtml(),
        mhtml("cp1252"),
        mhtml().replace(b"\r\n", b"\n"),
        gzip.compress(mhtml()),
        mhtml().replace(b"printable", b"printable "),
        b"\xef\xbb\xbf" + mhtml(),
    ],
)
def test_mhtml_is_read_with_its_own_address(tamis, body):
    reply = given(tamis, body)
    assert (reply["markdown"], reply["url"]) == (READ, URL)


def test_an_mhtml_frame_with_no_address_is_read_in_place(tamis):
    parts = {
        "Content-ID: <page>": '<p>Menu</p><iframe src="cid:frame"></iframe>',
        "Content-ID: <frame>": '<p class="dish">Crêpes &amp; tea</p>',
    }
    body = 'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n' + "".join(
        f"--B\nContent-Type: text/html; charset=utf-8\n{name}\n\n{html}\n"
        for name, html in parts.items()
    )
    assert given(tamis, f"{body}--B--\n".encode())["markdown"] == "Menu\n\nCrêpes & tea"


def test_a_compressed_page_reads_as_the_page_does(tamis, site, tmp_path):
    (tmp_path / "a.html.gz").write_bytes(body := gzip.compress(PAGE.encode()))
    done = run_cli(tamis.home, "scrape", "a.html.gz", "--url", URL, cwd=tmp_path)
    assert done.stdout.strip() == READ
    site["/a.html.gz"] = Page(body, headers={"Content-Type": "application/gzip"})
    assert tamis.scrape(f"{site.url}/a.html.gz")["markdown"].startswith("# Café")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gzip.compress(PAGE.encode())[:-20], "cut short"),
        (mhtml()[:300], "cut short"),
        (gzip.compress(b"<p>" + b"a" * 17 * 2**20), "16 MiB"),
        (warc(*RESPONSES), "tamis batch"),
        (warc(*RESPONSES, compressed=True), "tamis batch"),
    ],
    ids=["gzip", "mhtml", "too large", "warc", "warc.gz"],
)
def test_a_saved_file_that_cannot_be_read_says_why(tamis, body, cause):
    assert cause in given(tamis, body)["error"]["message"]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.warc", warc(*RESPONSES)),
        ("a.warc.gz", warc(*RESPONSES, compressed=True)),
        ("whole.WARC.GZ", gzip.compress(warc(*RESPONSES))),
    ],
    ids=["plain", "by record", "whole"],
)
def test_a_batch_reads_the_pages_of_an_archive(tamis, tmp_path, name, body):
    (tmp_path / name).write_bytes(body)
    first, gone, last = lines(run_cli(tamis.home, "batch", tmp_path / name))
    assert (first["url"], first["markdown"], first["file"]) == (URL, READ, name)
    assert first["meta"]["fetchedAt"]
    assert gone["error"]["details"] == {"status": 404}
    assert last["markdown"] == "The last page of all."


def test_an_archive_that_is_cut_short_gives_its_whole_pages_and_says_so(tamis, tmp_path):
    (tmp_path / "a.warc").write_bytes(warc(*RESPONSES)[:-15])
    first, _, failure = lines(run_cli(tamis.home, "batch", tmp_path / "a.warc"))
    assert first["markdown"] == READ
    assert "cut short" in failure["error"]["message"]


def test_a_batch_reads_a_folder(tamis, tmp_path):
    files = {
        "a.html": PAGE.encode(),
        "a_files/advert.html": b"<p>Buy</p>",
        "empty.html": b"",
        "notes.txt": b"Mine",
        "old/b c.mhtml": mhtml(),
    }
    for name, body in files.items():
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_bytes(body)
    results = lines(run_cli(tamis.home, "batch", "in", cwd=tmp_path))
    assert [(result["file"], result["url"], "error" in result) for result in results] == [
        ("a.html", "file:a.html", False),
        ("empty.html", "file:empty.html", True),
        ("old/b c.mhtml", URL, False),
    ]
    done = run_cli(
        tamis.home, "batch", "in", "--url", "https://cafe.test/menu", "-o", "out", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert READ in (tmp_path / "out/cafe.test/menu/a.html.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.html", "https://a.test/"], "not both"),
        (["a.html", "--detach"], "no job"),
        (["a.html", "--chunk-chars", "5"], "chunkChars"),
        (["none.warc"], "Cannot read"),
        (["nothing"], "no saved page"),
    ],
)
def test_a_bad_batch_is_refused_before_any_work(tamis, tmp_path, arguments, cause):
    (tmp_path / "a.html").write_text(PAGE)
    (tmp_path / "nothing").mkdir()
    done = run_cli(tamis.home, "batch", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
