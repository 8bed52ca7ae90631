"""Lists of URLs as people save them: one a line, or a table with a column of them."""

import csv
import io
import re
from dataclasses import dataclass, field

from tamis.cli.inputs import read_text
from tamis.contract.errors import InvalidRequest

_HEADS = ("url", "urls", "link", "links", "address", "website", "href", "page")
_LOOKS_LIKE_URL = re.compile(
    r"(https?://|localhost[:/]|[\w-]+(\.[\w-]+)+([:/?#]|$))", re.IGNORECASE
)
_INVISIBLE = " \t\u00a0\u200b\ufeff"
_HEAD_ROWS = 30


@dataclass
class UrlList:
    urls: list[str] = field(default_factory=list)
    columns: list[dict[str, str]] = field(default_factory=list)  # each URL's other cells


def gather_urls(targets: list[str]) -> UrlList:
    """Each target is a URL, a file of them, or `-`."""
    gathered = UrlList()
    for target in targets:
        found = (
            UrlList([target], [{}]) if "://" in target else parse_urls(read_text(target), target)
        )
        gathered.urls += found.urls
        gathered.columns += found.columns
    return gathered


def parse_urls(text: str, name: str) -> UrlList:
    if text.startswith("PK\x03\x04") or "\0" in text:
        raise InvalidRequest(f"{name} is not text. Save the sheet as CSV.")
    try:
        found = _table(text, name) or _lines(text)
    except csv.Error as fault:
        raise InvalidRequest(f"{name} is not readable as CSV: {fault}.") from None
    if not found.urls:
        raise InvalidRequest(f"{name} holds no URL. Give one a line, or a CSV with a `url` column.")
    return found


def _rows(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = ([cell.strip(_INVISIBLE) for cell in row] for row in reader)
    return [row for row in rows if any(row) and not row[0].startswith(("sep=", "```"))]


def _is_url(cell: str) -> bool:
    return bool(_LOOKS_LIKE_URL.match(cell)) and not re.fullmatch(r"[\d.]+", cell)


def _table(text: str, name: str) -> UrlList | None:
    """Its head is the row above the first URL, or a higher one that names the column."""
    readings = []
    for delimiter in ",;\t|":
        rows = _rows(text, delimiter)
        for at, head in enumerate(rows[:_HEAD_ROWS]):
            if any("://" in cell for cell in head) and not head[0].startswith("#"):
                break
            column = _url_column(head, rows[at + 1 : at + 2])
            if column and len(head) > 1:
                readings.append((column[0], -len(head), at, column[1], rows))
    if not readings:
        return None
    _, _, at, column_index, rows = min(readings)
    head = _distinct(rows[at])
    found = UrlList()
    for row in rows[at + 1 :]:
        cells = dict(zip(head, row + [""] * len(head), strict=False))
        if row == rows[at] or (row[0].startswith("#") and not any(map(_is_url, row))):
            continue
        if any(row[len(head) :]):
            raise InvalidRequest(
                f"{name}: the row that starts {row[0][:60]!r} has more cells than the head. "
                "Put quotes around a cell that holds the separator."
            )
        found.urls.append(cells.pop(head[column_index]))
        found.columns.append({k: v for k, v in cells.items() if v or not k.startswith("column ")})
    return found


def _url_column(head: list[str], below: list[list[str]]) -> tuple[int, int] | None:
    """How sure the choice is (lower is surer), and the column."""
    names = [cell.casefold() for cell in head]
    if "url" in names:
        return 0, names.index("url")
    holding = [n for row in below for n, cell in enumerate(row[: len(head)]) if _is_url(cell)]
    named = [n for n in holding if set(re.findall(r"[a-z]+", names[n])) & set(_HEADS)]
    certain = [n for n in holding if "://" in below[0][n]]
    if named or (certain and len(head) == len(below[0])):
        return (1, named[0]) if named else (2, certain[0])
    return None


def _distinct(head: list[str]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(head, 1):
        names.append(f"{name} {number}" if name in names else name or f"column {number}")
    return names


def _lines(text: str) -> UrlList:
    lines = (line.strip(_INVISIBLE + ",;").removeprefix("- ") for line in text.splitlines())
    entries = [
        line.strip("\"'<>" + _INVISIBLE) for line in lines if not line.startswith(("#", "```"))
    ]
    # A title or a head may come first. A bad line further down is kept, to fail in plain sight.
    first = next((n for n, entry in enumerate(entries) if _is_url(entry)), len(entries))
    urls = [entry for entry in entries[first:] if entry and entry.casefold() not in _HEADS]
    return UrlList(urls, [{} for _ in urls])
