"""Reading pages without a server, and small PDFs to read."""

from tamis.page.source import Source
from tamis.reader.read import ReadOptions, read_source

URL = "https://example.test/notes/page"


def read(body, *formats, content_type="text/html", url=URL, **options):
    source = Source(body.encode() if isinstance(body, str) else body, content_type, url)
    return read_source(source, ReadOptions(frozenset(formats), **options))


def markdown(body, **options):
    return read(body, "markdown", **options).formats["markdown"]


def pdf(*pages, info="", encrypted=False):
    """Each page is a list of (x, y, size, text), in the order they are drawn."""
    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<<{info}>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>",
    ]
    for lines in pages:
        stream = "\n".join(f"BT /F {s} Tf {x} {y} Td ({text}) Tj ET" for x, y, s, text in lines)
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = "/Encrypt 5 0 R/ID[<01><01>]" if encrypted else ""
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R{lock}>>"
    return f"{body}{table}{trailer}\nstartxref\n{len(body)}\n%%EOF\n".encode()
