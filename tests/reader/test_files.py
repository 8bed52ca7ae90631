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


def prose(first, last="and so it goes on to the very end of the line, as running text does."):
    middle = "the keepers prune each tree in winter, and burn what they cut in the lane, while"
    return [(72, 700 - 14 * n, 11, line) for n, line in enumerate([first, middle, last])]


@pytest.mark.parametrize(
    "foot", ["{n}", "Page {n} of 5", "- {n} -", "Orchard notes | {n}", "Notes from the orchard {n}"]
)
def test_a_pdf_loses_its_running_heads_and_page_numbers(foot):
    ending = "others walk the rows and count the trees that the frost has taken from the"
    pages = [
        [
            (72, 760, 9, "Orchard Yearbook"),
            *prose(
                "northern slope, where the wind is hardest and the soil is thin, and where", ending
            ),
            (280, 40, 9, foot.format(n=n)),
        ]
        for n in range(1, 6)
    ]
    head, body = markdown(pdf(*pages)).split("\n\n")
    assert head == "Orchard Yearbook"
    assert body.count("taken from the northern slope") == 4
    assert not any(map(str.isdigit, body))


def test_what_only_looks_like_a_running_head_stays():
    pages = [
        [(72, 760, 11, f"Invoice {1040 + n}"), *prose("Thanks."), (72, 60, 11, f"Total {n}0.00")]
        for n in range(1, 6)
    ]
    text = markdown(pdf(*pages))
    assert [n for n in range(1, 6) if f"Invoice {1040 + n}" in text and f"{n}0.00" in text] == [
        *range(1, 6)
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Invoice number: 2024-117", "Date of issue: 3 May 2024", "Date due: 2 June 2024"],
        ["Harbour Supplies Ltd", "14 Ropewalk Street", "Kirkwall KW15 1AB", "pay@harbour.test"],
        [
            f"{n} coils of tarred rope, each of forty metres, sent by ferry 1{n}.50"
            for n in (2, 3, 4)
        ],
    ],
)
def test_an_invoices_lines_stay_apart(lines):
    body = pdf([(72, 700 - 14 * n, 11, line) for n, line in enumerate(lines)])
    assert read(body, "text").formats["text"].splitlines() == lines


def test_wrapped_lines_are_joined_though_one_starts_with_a_name():
    lines = [
        "The ferry leaves the quay for",
        "Stromness at six, and comes",
        "back before the light goes.",
    ]
    body = pdf([(72, 700 - 14 * n, 11, line) for n, line in enumerate(lines)])
    assert markdown(body) == " ".join(lines)


def sheet_of(rows):
    return [
        (x, 600 - 14 * n, 11, cell)
        for n, row in enumerate(rows)
        for x, cell in zip((72, 250, 400), row, strict=True)
    ]


TREES = ("Tree", "Rows", "Price")
STOCK = [[(name, "12", "7.50"), (f"Red {name}", "3", "9.00")] for name in ("oak", "ash", "elm")]


@pytest.mark.parametrize("again", [[], [TREES]], ids=["once", "on each page"])
def test_a_pdf_table_goes_on_over_pages_under_one_header(again):
    pages = [[TREES, *STOCK[0]], [*again, *STOCK[1]], [*again, *STOCK[2]]]
    lines = markdown(pdf(*map(sheet_of, pages))).splitlines()
    assert lines[0] == "| Tree | Rows | Price |"
    assert lines[2:] == [f"| {' | '.join(row)} |" for page in STOCK for row in page]


def test_a_new_pdf_table_on_the_next_page_stays_apart():
    pages = [[TREES, *STOCK[0]], [("Shrub", "Beds", "Cost"), *STOCK[1]]]
    assert "\n\n| Shrub | Beds | Cost |" in markdown(pdf(*map(sheet_of, pages)))
