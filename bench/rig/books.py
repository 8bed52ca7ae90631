"""A seeded list of books, and a check that a crawl gives it back row for row."""

import csv
import random
import tempfile
import time
from pathlib import Path

from support.service import run_cli

_WORDS = ["Salt", "River", "Glass", "Winter", "Orchard", "Lantern", "Café", "Harbour", "Moth"]
_AUTHORS = ["Ana Núñez", "Tom O'Hara", "Li Wei", "Søren Berg", "Ruth Adler", "Kofi Mensah"]


def books(count):
    rng = random.Random(count)
    return [
        {
            "id": number,
            "title": rng.choice(["The {} {}", "{} & {}", "{}, {}"]).format(*rng.sample(_WORDS, 2)),
            "author": rng.choice(_AUTHORS),
            "price": rng.randrange(199, 9999) / 100,
            "pages": rng.choice([None, *range(80, 900, 97)]),
        }
        for number in range(1, count + 1)
    ]


def crawl_matches(label, url, fields, expected, *flags):
    """Whether the crawl's rows are the expected ones, in order. Prints what it found."""
    with tempfile.TemporaryDirectory() as folder:
        output, started = Path(folder, "rows.csv"), time.monotonic()
        asked = [word for field in fields for word in ("-f", field)]
        command = ["crawl", url, "--paginate", "--list", *asked, "-o", output, *flags]
        done = run_cli(Path(folder, "home"), *command, "--allow-local", TAMIS_ORIGIN_RPS="0")
        text = output.read_text("utf-8-sig") if output.exists() else ""
    rows = list(csv.DictReader(text.splitlines(True)))
    names = [field.partition(":")[0] for field in fields]
    wrong = [
        (row, source)
        for row, source in zip(rows, expected, strict=False)
        if not all(_is_same(row.get(name), source[name]) for name in names)
    ]
    print(
        f"{label}: {min(len(rows), len(expected)) - len(wrong)} of {len(expected)} rows right, "
        f"{len(rows)} written, exit status {done.returncode}, {time.monotonic() - started:.1f} s"
    )
    is_right = not wrong and len(rows) == len(expected) and done.returncode == 0
    if not is_right:
        print(*wrong[:2], done.stderr[-1000:], sep="\n")
    return is_right


def _is_same(cell, value):
    if isinstance(value, int | float):
        return bool(cell) and float(cell) == value
    return cell == (value or "")
