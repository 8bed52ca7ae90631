"""How often a guess is right, for each band of the confidence that it was given.

    python bench/confidence.py FOLDER...

A folder holds one `SITE.jsonl.xz` a site. Each line has `url`, `html` and `expected`: for each
field the right strings, or for a list page a list of such objects. Arrays are left out.
"""

import json
import lzma
import sys
from bisect import bisect
from pathlib import Path
from statistics import fmean

from tamis.compiler.index.location import key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle.review import review
from tamis.extract.schema import parse_schema
from tamis.page.document import Page
from tamis.page.source import Source

BANDS = (0.5, 0.7, 0.9, 1.0)


def is_right(value, labels):
    """A part of the label will do, and so will a text that is mostly the label."""
    got = key_of(value)
    return any(
        got in key or (key in got and 2 * len(key) >= len(got)) for key in map(key_of, labels)
    )


def guesses(page):
    is_list = isinstance(page["expected"], list)
    labels = {}
    for row in page["expected"] if is_list else [page["expected"]]:
        for name, label in row.items():
            if isinstance(label, list):
                labels.setdefault(name, []).extend(label)
    if not labels:
        return
    source = Source(page["html"].encode(errors="replace"), "text/html; charset=utf-8", page["url"])
    outcome = review(PageIndex(Page(source)), parse_schema(list(labels), is_list), [], [])
    for name, rule in outcome.used.variant.spec.fields.items() if outcome.used else ():
        rows = outcome.result.data if is_list else [outcome.result.data]
        if verdicts := [is_right(row[name], labels[name]) for row in rows if row[name]]:
            yield rule.confidence, fmean(verdicts) > 0.5


def main(folders):
    bands = {}
    for path in (path for folder in folders for path in sorted(Path(folder).glob("*.jsonl.xz"))):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for confidence, right in guesses(json.loads(next(lines))):
                bands.setdefault(bisect(BANDS, confidence), []).append(right)
    for band, verdicts in sorted(bands.items()):
        print(f"{BANDS[band - 1]} to {BANDS[band]}: {fmean(verdicts):.0%} of {len(verdicts)} right")


if __name__ == "__main__":
    main(sys.argv[1:])
