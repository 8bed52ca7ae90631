"""Lists of URLs as people save them: one a line, or a table with a column of them."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tamis.cli.inputs import decoded, read_bytes
from tamis.cli.output import note
from tamis.cli.sheets import Rows, binary_sheets, json_sheet
from tamis.contract.errors import InvalidRequest
from tamis.export.table import OWN_COLUMNS

_HEADS = ("url", "urls", "link", "links", "address", "website", "href", "page")
_LOOKS_LIKE_URL = re.compile(
    r"(https?://|localhost[:/]|[\w-]+(\.[\w-]+)+([:/?#]|$))", re.IGNORECASE
)
_INVISIBLE = " \t\u00a0\u200b\ufeff"
_HEAD_ROWS = 30
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(total(s|e|es)?|totaal|sum(me|ma)?|count|gesamt\w*|razem|итого|всего)\b"
    r"|合計|小計|合计|总计|합계",
    re.IGNORECASE,
)
_UNIT = re.compile(r"\W+|[(\[].*[)\]]")
_REST_OF_A_URL = re.compile(r"\A[_+]|[/?&=%]|\.(html?|php|aspx?)\Z")


@dataclass
class UrlList:
    urls: list[str] = field(default_factory=list)
    columns: list[dict[str, str]] = field(default_factory=list)  # each URL's other cells
    remarks: list[str] = field(default_factory=list)  # on what was left out or chosen


def gather_urls(
    targets: list[str], encoding: str | None = None, with_columns: bool = False
) -> UrlList:
    """Each target is a URL, a file of them, or `-`."""
    gathered = UrlList()
    for target in targets:
        found = (
            UrlList([target], [{}]) if "://" in target else _read(target, encoding, with_columns)
        )
        gathered.urls += found.urls
        gathered.columns += found.columns if with_columns else []
        for remark in found.remarks:
            note(f"{target}: {remark}")
    return gathered


def _read(name: str, encoding: str | None, with_columns: bool) -> UrlList:
    content = read_bytes(name)
    if (sheets := binary_sheets(content, name)) is not None:
        return _from_sheets(sheets, name)
    text = decoded(content, encoding)
    found = parse_urls(text, name)
    used = [*found.urls, *(f"{k} {v}" for c in found.columns if with_columns for k, v in c.items())]
    garbled = next((cell for cell in used if "\ufffd" in cell), None)
    # A short list does not show which of the old encodings it has, and a guess would change URLs.
    if garbled and "\ufffd".encode() not in content:
        raise InvalidRequest(
            f"{name} is not in the encoding {encoding or 'UTF-8'}: see {garbled[:80]!r}. "
            "Save it as UTF-8, or name its encoding: --encoding cp1252 (Windows), mac_roman "
            "(Mac Roman), cp932 (Shift-JIS) or another."
        )
    return found


def parse_urls(text: str, name: str) -> UrlList:
    if "\0" in text:
        raise InvalidRequest(f"{name} is not text. Save it as UTF-8, or give its --encoding.")
    if re.match(r'\s*(\{\s*"|\[\s*["{])', text):
        return _from_sheets([json_sheet(text, name)], name)
    try:
        readings = {delimiter: _rows(text, delimiter) for delimiter in ",;\t|"}
    except csv.Error as fault:
        raise InvalidRequest(f"{name} is not readable as CSV: {fault}.") from None
    tables = (rows for mark, rows in readings.items() if _is_a_table(rows, mark, text, name))
    found = _with_a_head(list(readings.values()), name) or next(map(_headless, tables), None)
    return _checked(found or _lines(text.splitlines()), name)


def _from_sheets(sheets: list[Rows], name: str) -> UrlList:
    lists = [_with_a_head([rows], name) or _headless(rows) for rows in map(_cleaned, sheets)]
    first, *others = [one for one in lists if any(map(_is_url, one.urls))] or [UrlList()]
    if others:
        first.remarks.append(f"{len(others) + 1} sheets hold URLs, and only the first was read.")
    return _checked(first, name)


def _checked(found: UrlList, name: str) -> UrlList:
    """Less its units, totals and footnotes. Any other bad row is kept, to fail in plain sight."""
    last = max((n for n, url in enumerate(found.urls) if _is_url(url)), default=-1)
    kept, left_out = UrlList(remarks=found.remarks), []
    for number, (url, others) in enumerate(zip(found.urls, found.columns, strict=True)):
        cells = [cell for cell in (url, *others.values()) if cell]
        is_prose = len(cells) == 1 or bool(url)
        is_footnote = number > last and is_prose and not re.fullmatch(r"\S*\D[./]\S*", url)
        is_units = number == 0 and all(map(_UNIT.fullmatch, cells))
        if not _is_url(url) and (is_footnote or is_units or any(map(_TOTAL.match, cells))):
            left_out.append(" ".join(cells)[:40])
        else:
            kept.urls.append(url)
            kept.columns.append(others)
    if not kept.urls:
        raise InvalidRequest(f"{name} holds no URL. Give one a line, or a CSV with a `url` column.")
    if left_out:
        kept.remarks.append(f"left out {len(left_out)} with no URL, such as {left_out[0]!r}.")
    return kept


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return _cleaned(reader)


def _cleaned(rows: Iterable[list[str]]) -> Rows:
    stripped = ([cell.strip(_INVISIBLE) for cell in row] for row in rows)
    return [row for row in stripped if any(row) and not row[0].startswith(("sep=", "```"))]


def _is_url(cell: str) -> bool:
    return bool(_LOOKS_LIKE_URL.match(cell)) and not re.fullmatch(r"[\d.]+", cell)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("#") and not any(map(_is_url, row))


def _with_a_head(readings: list[Rows], name: str) -> UrlList | None:
    """The head is the row above the first URL, or a higher one that names the column."""
    choices = []
    for rows in readings:
        for at, head in enumerate(rows[:_HEAD_ROWS]):
            if any("://" in cell for cell in head) and not head[0].startswith("#"):
                break
            column = _url_column(head, rows[at + 1 : at + 2])
            if column and len(head) > 1:
                choices.append((column[0], -len(head), at, column[1], rows))
    if not choices:
        return None
    _, _, at, column_index, rows = min(choices)
    head, table = _distinct(rows[at]), []
    for row in rows[at + 1 :]:
        if row == rows[at] or _is_comment(row):
            continue
        if any(row[len(head) :]):
            raise InvalidRequest(
                f"{name}: the row that starts {row[0][:60]!r} has more cells than the head. "
                "Put quotes around a cell that holds the separator."
            )
        table.append(dict(zip(head, row + [""] * len(head), strict=False)))
    if set(OWN_COLUMNS) <= set(head):
        return _from_our_own(head, table, name)
    return _split(table, head[column_index])


def _split(table: list[dict[str, str]], column: str) -> UrlList:
    urls = [cells.pop(column) for cells in table]
    others = [{k: v for k, v in row.items() if v or not k.startswith("column ")} for row in table]
    return UrlList(urls, others)


def _from_our_own(head: list[str], table: list[dict[str, str]], file: str) -> UrlList:
    """In a list that Tamis wrote, `url` is the listing page. The records' own links are meant."""
    is_a_list = len({row["url"] for row in table}) < len(table)
    names = ["data.url", *(name for name in head if is_a_list and _is_a_link_field(name))]
    column = next((n for n in names if any(_is_url(row.get(n, "")) for row in table)), "url")
    if column == "url" and is_a_list and "data.url" in head:
        raise InvalidRequest(
            f"{file}: `data.url` holds no link. Teach that field, and crawl again."
        )
    linked = [
        {name: cell for name, cell in row.items() if name == column or name not in OWN_COLUMNS}
        for row in table
        if row[column]
    ]
    found = _split(linked, column)
    if column != "url":
        lacking = f"; {len(table) - len(linked)} rows have none" * (len(linked) < len(table))
        found.remarks.append(f"reading the records' own links, from `{column}`{lacking}.")
    return found


def _is_a_link_field(name: str) -> bool:
    is_another = re.search(r"\Aurl\Z|\Ainput\.|image|img|photo|picture|thumb", name, re.IGNORECASE)
    return _is_head(name) and not is_another


def _is_a_table(rows: Rows, delimiter: str, text: str, name: str) -> bool:
    """Whether lines with no head are cells, as in `URL,name`, or URLs that hold the delimiter."""
    rows = [row for row in rows if any(map(_is_url, row)) and not row[0].startswith("#")]
    split = [row for row in rows if sum(map(bool, row)) > 1]
    if not split:
        return False
    if delimiter == "\t" or not _is_url(split[0][0]):
        return True
    rest = [cell for row in split for cell in row[1:] if cell]
    # No URL holds a space or a quote, and few hold another URL.
    is_spaced = re.search(rf'://\S*[{delimiter}][ "]+\w', text)
    if is_spaced or any(" " in cell or cell.startswith(("http:", "https:")) for cell in rest):
        return True
    is_csv = name.lower().endswith(".csv")  # whose writer would have quoted such a URL
    if (all if is_csv else any)(map(_REST_OF_A_URL.search, rest)):
        return False
    if len(split) < len(rows):
        return is_csv and any(cell[0].isupper() for cell in rest)
    has_queries = all("?" in row[0] for row in split)
    return is_csv or any(cell[0].isupper() if has_queries else cell[0].isalpha() for cell in rest)


def _headless(rows: Rows) -> UrlList:
    rows = [row for row in rows if not _is_comment(row)]
    first = next((n for n, row in enumerate(rows) if any(map(_is_url, row))), None)
    if first is None:
        return UrlList()
    if len(rows) == 1 and all("://" in cell for cell in rows[0] if cell):
        return _lines(rows[0])
    head = _distinct([""] * max(map(len, rows)))
    table = [dict(zip(head, row + [""] * len(head), strict=False)) for row in rows[first:]]
    surest = max(head, key=lambda n: sum(_is_url(row[n]) + ("://" in row[n]) for row in table))
    return _split(table, surest)


def _is_head(name: str) -> bool:
    return bool(set(re.findall(r"[a-z]+", name.casefold())) & set(_HEADS))


def _url_column(head: list[str], below: list[list[str]]) -> tuple[int, int] | None:
    """How sure the choice is (lower is surer), and the column."""
    names = [cell.casefold() for cell in head]
    if "url" in names:
        return 0, names.index("url")
    holding = [n for row in below for n, cell in enumerate(row[: len(head)]) if _is_url(cell)]
    named = [n for n in holding if _is_head(names[n])]
    certain = [n for n in holding if "://" in below[0][n]]
    if named or (certain and len(head) == len(below[0])):
        return (1, named[0]) if named else (2, certain[0])
    return None


def _distinct(head: list[str]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(head, 1):
        names.append(f"{name} {number}" if name in names else name or f"column {number}")
    return names


def _lines(given: list[str]) -> UrlList:
    lines = (line.strip(_INVISIBLE + ",;").removeprefix("- ") for line in given)
    entries = [
        line.strip("\"'<>" + _INVISIBLE) for line in lines if not line.startswith(("#", "```"))
    ]
    # A title or a head may come first.
    first = next((n for n, entry in enumerate(entries) if _is_url(entry)), len(entries))
    urls = [entry for entry in entries[first:] if entry and entry.casefold() not in _HEADS]
    return UrlList(urls, [{} for _ in urls])
