"""Results as CSV that a spreadsheet opens safely."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_OWN_COLUMNS = ("url", "fetchedAt", "error")


def records(data: Any) -> Iterator[dict[str, Any]]:
    """One flat row a record; an empty list still gives a row, so that its page is accounted for."""
    for record in (data if isinstance(data, list) else [data]) or [None]:
        flat = _flat(record or {}, "")
        yield {f"data.{name}" if name in _OWN_COLUMNS else name: value for name, value in flat}


def _flat(record: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    is_formula = _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    # Quoted, so that a sheet which splits on `;` cannot find a formula inside a cell.
    def line(values: Iterable[Any]) -> None:
        cells = [cell(value) for value in values]
        risky = any(";" in text or "\t" in text for text in cells)
        csv.writer(file, quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL).writerow(cells)

    line(columns)
    for row in rows:
        line(row.get(name) for name in columns)
