"""A page with only a sample of a very long list. Rules found on it serve the whole list."""

from collections.abc import Collection
from dataclasses import replace

from turbohtml import Element

from tamis.page.document import Page
from tamis.page.text import collapse

_LONG = 2000  # children of one element
_BLOCK = 12  # kept or dropped together, since a record may take two, three or four of them
_FIRST_BLOCKS, _LATER_BLOCKS = 40, 40


def sampled(page: Page, kept_texts: Collection[str] = ()) -> Page:
    """The page itself if it has no such list. Records that show any of these texts are kept."""
    if page.source.body.count(b"<") < _LONG or not page.tree.select_one(f":nth-child({_LONG})"):
        return page
    copy = Page(page.source)
    for late in copy.tree.select(f":nth-child({_LONG})"):
        if isinstance(holder := late.parent, Element):
            _thin(holder, kept_texts)
    body = copy.tree.serialize().encode(errors="replace")
    return Page(replace(page.source, body=body, content_type="text/html; charset=utf-8"))


def _thin(holder: Element, kept_texts: Collection[str]) -> None:
    children = [child for child in holder.children if isinstance(child, Element)]
    blocks = [children[at : at + _BLOCK] for at in range(0, len(children), _BLOCK)]
    step, sought = len(blocks) // _LATER_BLOCKS, set(kept_texts)
    for number, block in enumerate(blocks[:-1]):
        text = collapse(" ".join(child.text for child in block)) if sought else ""
        shown = {one for one in sought if one in text}
        sought -= shown
        if not (number < _FIRST_BLOCKS or number % step == 0 or shown):
            for child in block:
                child.decompose()
