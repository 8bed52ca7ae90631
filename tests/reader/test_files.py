import pytest

from support.reading import markdown, pdf, read
from support.service import run_cli
from tamis.contract.errors import UnsupportedContent

LEFT = ["The left column opens the", "story and carries it down", "to the foot of the sheet."]
RIGHT = ["The right column takes it", "up again at the top and", "brings it to a quiet end."]


def test_pdf_columns_are_read_in_order_however_they_were_drawn():
    lines = [
        (x, 660 - 14 * n, 11, side[n]) for n in (2, 0, 1) for x, side in ((72, LEFT), (320, RIGHT))
    ]
    body = pdf([*lines, (72, 700, 24, "A title that reaches across both columns")])
    assert markdown(body, content_type="text/html").split("\n\n") == [
        "# A title that reaches across both columns",
        " ".join(LEFT),
        " ".join(RIGHT),
    ]


def test_pdf_tables_keep_their_rows():
    cells = [(72, 700, "Oak"), (72, 686, "Ash"), (300, 700, "12"), (300, 686, "7")]
    text = markdown(pdf([(x, y, 11, cell) for x, y, cell in cells]))
    assert "| Oak | 12 |\n| Ash | 7 |" in text


def test_pdf_metadata_and_pages_without_text():
    info = "/Title(Tides)/Author(A. Berg)/CreationDate(D:20240501080000+02'00')"
    reading = read(pdf([(72, 700, 11, "See https://a.test/b.")], [], info=info), "links", "rawHtml")
    assert reading.metadata == {
        "title": "Tides",
        "author": "A. Berg",
        "published": "2024-05-01T08:00:00+02:00",
        "pages": 2,
    }
    assert reading.formats["links"] == ["https://a.test/b"]
    assert reading.warnings[0].endswith(": 2.")


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (pdf([]), "application/pdf", "scanned"),
        (pdf([(72, 700, 11, "a")], encrypted=True), "application/pdf", "encrypted"),
        (b"%PDF-1.4\nnothing more", "application/pdf", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "text/html", "cannot read"),
        (b"PK\x03\x04", "", "cannot read"),
        (b"<svg></svg>", "image/svg+xml", "image/svg"),
    ],
)
def test_what_cannot_be_read_says_why(body, content_type, cause):
    with pytest.raises(UnsupportedContent, match=cause):
        markdown(body, content_type=content_type)


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        ("One.\r\nTwo.\r\n", "text/plain", "One.\nTwo."),
        ("# not <b>bold</b>", "text/plain", "```\n# not <b>bold</b>\n```"),
        ("# A\n\n*b*\n", "text/markdown", "# A\n\n*b*"),
        ('{"a": "<b>"}', "application/ld+json", '```json\n{"a": "<b>"}\n```'),
        ('{"a": 1}', "text/html", '```json\n{"a": 1}\n```'),
        ("<a><b>1</b></a>", "text/xml", "```xml\n<a><b>1</b></a>\n```"),
        ('<html><head><script src="a"/></head><body>b</body></html>', "application/xml", "b"),
        ("<P>A</P>", "application/octet-stream", "A"),
        ("<p>Crème brûlée à Zürich</p>".encode("cp1252"), "text/html", "Crème brûlée à Zürich"),
        ("<p>Crème</p>".encode("utf-16"), "", "Crème"),
        ("", "text/html", ""),
    ],
)
def test_other_content(body, content_type, expected):
    assert markdown(body, content_type=content_type) == expected


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><channel><title>Log</title><item><title><![CDATA[A & B]]></title><link>/a</link>"
        "<pubDate>Wed, 01 May 2024 08:00:00 +0000</pubDate>"
        "<description><![CDATA[<p>It <b>rained</b></p>]]></description></item></channel></rss>",
        '<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry>'
        '<title>A &amp; B</title><link rel="edit" href="/e"/><link href="/a"/>'
        "<updated>2024-05-01T08:00:00+00:00</updated>"
        '<content type="html">It &lt;b&gt;rained&lt;/b&gt;</content></entry></feed>',
    ],
)
def test_feeds(feed):
    assert markdown(feed) == (
        "# Log\n\n## [A & B](https://example.test/a)\n\n2024-05-01T08:00:00+00:00\n\nIt **rained**"
    )


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.HTM", "<META CHARSET=KOI8-R>\r\n<P>Привет,\r\nmir</P>".encode("koi8-r")),
        ("a.php", "<p>Привет, mir</p>".encode("utf-8-sig")),
        ("a.txt", "Привет, mir\r\n".encode("utf-16")),
    ],
)
def test_saved_files_through_the_command_line(tamis, home, tmp_path, name, body):
    (tmp_path / name).write_bytes(body)
    assert run_cli(home, "scrape", tmp_path / name, TAMIS_URL=tamis.url).stdout == "Привет, mir\n"


def test_a_saved_pdf_through_the_command_line(tamis, home, tmp_path):
    (tmp_path / "report").write_bytes(pdf([(72, 700, 11, "High water")]))
    assert (
        run_cli(home, "scrape", tmp_path / "report", TAMIS_URL=tamis.url).stdout == "High water\n"
    )


def test_an_empty_file_is_an_error(home, tmp_path):
    (tmp_path / "a.html").touch()
    result = run_cli(home, "scrape", tmp_path / "a.html")
    assert result.returncode and "is empty" in result.stderr
