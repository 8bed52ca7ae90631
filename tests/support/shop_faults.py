"""Reads a generated shop in a random order, and says where the answers differ from its pages."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    kind: str  # "wrong", "missing", or an error code that no page should give
    seed: int
    order: int
    taught: bool
    step: int  # how many pages were read before this one
    url: str
    page: str
    field: str
    wanted: object
    got: object

    def __str__(self):
        return (
            f"{self.kind}: seed {self.seed}, order {self.order}, "
            f"{'taught' if self.taught else 'guessed'}, step {self.step}, {self.url} "
            f"({self.page}): {self.field} wanted {self.wanted!r}, got {self.got!r}"
        )


def count_values(shop):
    """How many values one reading of the shop should give."""
    return sum(v is not None for page in shop.pages for v in (page.data or {}).values())


def faults_of(reader, shop, order, taught=False):
    """`reader` is like a new `support.shop.Shop` that asks for `shop.fields`."""
    if taught:
        reader.teach((shop.example.path, shop.example.html, shop.example.data))
    pages = random.Random(f"{shop.seed} {order}").sample(shop.pages, len(shop.pages))
    return [
        Fault(kind, shop.seed, order, taught, step, page.path, page.kind, *difference)
        for step, page in enumerate(pages)
        for kind, *difference in differences(page, reader.scrape(page.path, page.html))
    ]


def differences(page, reply):
    """Yields `(kind, field, wanted, got)` for a scrape's reply, or a job's result."""
    code = reply.get("error", {}).get("code")
    if code not in (None, "cannot_extract"):
        yield code, "the page", page.data or "cannot_extract", reply["error"].get("message")
    if page.data is None:
        if not code:
            yield "wrong", "the page", "cannot_extract", reply["data"]
        return
    for field, wanted in page.data.items():
        got = (reply.get("data") or {}).get(field)
        if got != wanted:
            yield "missing" if got is None else "wrong", field, wanted, code or got
