"""What is scored: each row is a mode on a set of sites."""

import hashlib
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path

from gate.shared import DATA, brand_of, fold_of, harness, scorer

SEED = 1


@dataclass(frozen=True)
class Row:
    mode: str
    set: str
    sample_size: int
    other_names: bool = False

    @property
    def name(self):
        return f"{self.mode}:{self.set}{':other-names' * self.other_names}"

    @property
    def examples(self):
        return 1 if self.mode == "taught" else 3


@dataclass(frozen=True)
class Site:
    row: Row
    path: Path
    brand: str
    fold: int

    @property
    def name(self):
        return self.path.name.removesuffix(".jsonl.xz")


# The samples come to some 500 compiles. Cold rows are first, so that they meet each site unseen.
ROWS = [
    Row("cold", "asked", 80),
    Row("cold", "asked", 50, other_names=True),
    Row("cold", "records", 30),
    Row("cold", "asked-lists", 15),
    Row("cold", "asked-lists", 10, other_names=True),
    Row("cold", "listings", 15),
    Row("cold", "swde", 3),
    Row("cold", "products", 6),
    Row("cold", "recipes", 10),
    Row("cold", "lists", 6),
    Row("taught", "records", 15),
    Row("taught", "listings", 12),
    Row("taught", "asked-lists", 10),
    Row("taught", "lists", 6),
    Row("taught", "swde", 3),
    Row("taught", "products", 5),
    Row("taught", "recipes", 8),
    Row("heal", "swde", 2),
    Row("heal", "redesigns", 15),
    Row("heal", "redesigns-plain", 10),
]


def rows_matching(patterns):
    def matches(row, pattern):
        return pattern == row.mode or fnmatchcase(row.name, pattern)

    for pattern in patterns:
        if not any(matches(row, pattern) for row in ROWS):
            sys.exit(f"No row matches {pattern!r}. --help lists them.")
    return [row for row in ROWS if any(matches(row, one) for one in patterns or ["*"])]


def sites_of(row, is_sample):
    paths = sorted((DATA / row.set).glob("*.jsonl.xz"))
    if is_sample:
        # By a hash, so that a site added to the set displaces at most one.
        paths.sort(key=lambda path: hashlib.sha256(f"{SEED} {path.name}".encode()).digest())
        paths = sorted(islice((path for path in paths if _is_scored(row, path)), row.sample_size))
    return [Site(row, path, *_brand_and_fold(path)) for path in paths]


def _is_scored(row, path):
    """A site with one record, for one, cannot be both taught and tested."""
    if row.mode == "cold":
        return True
    return bool(scorer.scripts(row.mode, list(harness.read_pages(path)), row.examples, SEED))


@cache
def _brand_and_fold(path):
    url = next(harness.read_pages(path))["url"]
    return brand_of(url), fold_of(url)
