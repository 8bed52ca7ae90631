"""The model judges blocks one by one. This makes what it kept read as a whole."""

import re
from collections import defaultdict
from itertools import groupby

from tamis.reader.content import HEADINGS, Block, Outline
from tamis.reader.markup.tabs import LABEL
from tamis.reader.selection.cues import Cues
from tamis.reader.selection.headline import keep_headline
from tamis.reader.selection.rules import keep_short_main
from tamis.reader.selection.speakers import has_posts, keep_replies, keep_speakers
from tamis.reader.selection.vocabulary import SECTIONS
from tamis.reader.writers.tables import holds_data

_PICTURE_REACH, _PRICE_REACH, _SECTION_REACH = 4, 25, 30  # blocks
_FLOW = frozenset({"p", "li", "dt", "dd", "td", "th", "pre"})
_REFRAIN = 100  # characters
_REFERENCE = frozenset({"pre", "td", "th", "dt", "dd"})  # where repeating is part of the content
_PRICE = re.compile(r"[$£€¥₹] ?\d|\d ?(?:€|kr\b|zł|Kč)")
_STOCK = re.compile(r"(?:in|out of) stock|sold out|only \d+ left", re.IGNORECASE)
_LABEL = f"p {LABEL}  "  # the name of its box
_SERIES = 4  # look-alikes


def mend(outline: Outline, cues: Cues) -> None:
    blocks = [block for block in outline.blocks if block.text]
    keep_short_main(outline)
    if not cues.is_article:
        _drop_copies(outline, blocks)
    _keep_wholes(outline)
    _close_gaps(outline, blocks)
    _keep_offer(outline, cues)
    _fill_sections(outline, blocks)
    _keep_announced_lists(outline)
    if not cues.is_article:
        _complete_series(outline, blocks)
    if cues.is_on_a_forum:
        keep_replies(outline)
    is_thread = cues.is_on_a_forum or (cues.is_thread and not cues.is_article)
    if is_thread or has_posts(outline, cues.is_article):
        keep_speakers(outline)
    _keep_tabs(outline)
    _drop_last_headings(outline, blocks)
    _keep_pictures(outline)


def _drop_copies(outline: Outline, blocks: list[Block]) -> None:
    """A long stretch said twice is a copy for phones or a carousel. A short one is a refrain."""
    kept = [block for block in blocks if block.kept]
    firsts = {block.text: block for block in reversed(kept)}
    if len(firsts) == len(kept):
        return
    before = kept[0]
    for is_copy, grouped in groupby(kept, lambda block: firsts[block.text] is not block):
        stretch = list(grouped)
        if is_copy and sum(len(block.text) for block in stretch) > _REFRAIN:
            boxes = [box for block in stretch for box in (block.box, outline.parents[block.box])]
            is_reference = any(outline.tags[box] in _REFERENCE for box in boxes)
            # Two entries may say the same, each under its own heading or in its own tab.
            is_entry = outline.tags[before.box] in HEADINGS or outline.names[before.box] == _LABEL
            for block in stretch:
                block.kept = is_reference or (is_entry and len(stretch) < _SERIES)
        before = stretch[-1]


def _keep_wholes(outline: Outline) -> None:
    """A table or a simple list with holes in it would mislead."""
    for frame in outline.frames:
        blocks = [block for block in outline.blocks[frame.start : frame.end] if block.text]
        if len({block.kept for block in blocks}) < 2:
            continue
        is_simple_list = frame.tag != "table" and len(blocks) <= len(frame.children)
        if is_simple_list or (frame.tag == "table" and holds_data(frame, outline.blocks)):
            for block in blocks:
                block.kept = True


def _keep_offer(outline: Outline, cues: Cues) -> None:
    """The price and the stock that follow the headline."""
    place = None if cues.is_article else keep_headline(outline, cues.title)
    near = [] if place is None else outline.blocks[place : place + _PRICE_REACH]
    for fact in (_PRICE, _STOCK):
        if found := next((b for b in near if len(b.text) < 40 and fact.search(b.text)), None):
            found.kept = True


def _fill_sections(outline: Outline, blocks: list[Block]) -> None:
    """A heading kept with nothing under it gets its section back, such as a list of references."""
    for place, block in enumerate(blocks[:-1]):
        if block.kept and not blocks[place + 1].kept and _opens_a_section(outline, block):
            end, section = outline.ends[outline.parents[block.box]], []
            for later in blocks[place + 1 : place + _SECTION_REACH]:
                if outline.starts[later.box] >= end or outline.tags[later.box] in HEADINGS:
                    break
                section.append(later)
            if all(not later.kept and outline.tags[later.box] in _FLOW for later in section):
                for later in section:
                    later.kept = True


def _keep_announced_lists(outline: Outline) -> None:
    """Such as the links under "Downloads", or after "See these:"."""
    for frame in outline.frames:
        before = outline.blocks[frame.start - 1]
        if frame.start and before.kept and frame.end - frame.start < _SECTION_REACH:
            is_announced = before.text.endswith(":") or _opens_a_section(outline, before)
            blocks = outline.blocks[frame.start : frame.end]
            if is_announced and all(outline.tags[block.box] in _FLOW for block in blocks):
                for block in blocks:
                    block.kept = True


def _complete_series(outline: Outline, blocks: list[Block]) -> None:
    """If the titles or prices of a good part of some cards are content, so are the others'."""
    names, parents = outline.names, outline.parents
    series: dict[tuple[str, str, str], list[Block]] = defaultdict(list)
    for block in blocks:
        parent = parents[block.box]
        series[names[block.box], names[parent], names[parents[parent]]].append(block)
    for members in series.values():
        count = len(members)
        if count >= _SERIES and 0.3 * count <= sum([block.kept for block in members]) < count:
            cards = {parents[block.box] for block in members}
            if len(cards) == len({block.text for block in members}) == count:
                for block in members:
                    block.kept = True


def _keep_tabs(outline: Outline) -> None:
    """A tab's label is kept if its panel is."""
    for box, name in enumerate(outline.names) if _LABEL in outline.names else ():
        if name == _LABEL:
            start, end = outline.starts[box], outline.ends[outline.parents[box]]
            outline.blocks[start].kept = any(b.kept for b in outline.blocks[start + 1 : end])


def _drop_last_headings(outline: Outline, blocks: list[Block]) -> None:
    """They head what was left out."""
    for block in reversed(blocks):
        if block.kept:
            if block.linked or outline.tags[block.box] not in HEADINGS - {"h1"}:
                return
            block.kept = False


def _opens_a_section(outline: Outline, block: Block) -> bool:
    is_heading = outline.tags[block.box] in ("h2", "h3") and not block.linked
    return is_heading and (SECTIONS[0] | SECTIONS[1]).isdisjoint(block.text.lower().split())


def _close_gaps(outline: Outline, blocks: list[Block]) -> None:
    """In kept text: a heading over it, code after it, and a sibling paragraph within it."""
    for before, block, after in zip(blocks, blocks[1:], blocks[2:], strict=False):
        if block.kept or not before.kept:
            continue
        tag, parents = outline.tags[block.box], outline.parents
        is_sibling = parents[block.box] in (parents[before.box], parents[after.box])
        is_within = tag in HEADINGS or (tag == "p" and is_sibling)
        block.kept = tag == "pre" or (
            is_within and after.kept and block.linked < len(block.text) / 2
        )


def _keep_pictures(outline: Outline) -> None:
    """A block with no text follows the text that is nearest to it in the tree."""
    kept = [block.kept and block.text != "" for block in outline.blocks]
    for place, block in enumerate(outline.blocks):
        if not block.text:
            is_near = True in kept[max(place - _PICTURE_REACH, 0) : place + _PICTURE_REACH + 1]
            block.kept = is_near and _is_among_kept(outline, place, block)


def _is_among_kept(outline: Outline, place: int, block: Block) -> bool:
    box = block.box
    while box:
        start = max(outline.starts[box], place - _PICTURE_REACH)
        end = min(outline.ends[box], place + _PICTURE_REACH + 1)
        near = [other for other in outline.blocks[start:end] if other.text]
        is_figure = outline.tags[box] == "figure"
        if near and not is_figure:
            return any(other.kept for other in near)
        if end - start > _PICTURE_REACH and not is_figure:
            break
        box = outline.parents[box]
    return False
