"""The model judges blocks one by one. This makes what it kept read as a whole."""

import re
from collections import defaultdict
from itertools import groupby

from tamis.reader.content import HEADINGS, Block, Outline
from tamis.reader.selection.cues import Cues
from tamis.reader.selection.rules import keep_short_main
from tamis.reader.selection.vocabulary import SECTIONS
from tamis.reader.writers.tables import holds_data

_BRIEF = 70  # in lengths of its headline; such an article leaves that to `metadata.title`
_PICTURE_REACH, _PRICE_REACH, _SECTION_REACH = 4, 25, 30  # blocks
_FLOW = frozenset({"p", "li", "dt", "dd", "td", "th", "pre"})
_REFRAIN = 100  # characters
_REFERENCE = frozenset({"pre", "td", "th", "dt", "dd"})  # where repeating is part of the content
_PRICE = re.compile(r"[$£€¥₹] ?\d|\d ?(?:€|kr\b|zł|Kč)")
_STOCK = re.compile(r"(?:in|out of) stock|sold out|only \d+ left", re.IGNORECASE)
_SPEAKER = re.compile(r"user|author|poster", re.IGNORECASE)
_SPEAKER_REACH, _LONGEST_NAME, _POST = 12, 40, 60  # blocks, characters, characters
_SERIES = 4  # look-alikes


def mend(outline: Outline, cues: Cues) -> None:
    blocks = [block for block in outline.blocks if block.text]
    keep_short_main(outline)
    if not cues.is_article:
        _drop_copies(outline, blocks)
    _keep_wholes(outline)
    _close_gaps(outline, blocks)
    _keep_title(outline, blocks, cues)
    _fill_sections(outline, blocks)
    _keep_announced_lists(outline)
    if not cues.is_article:
        _complete_series(outline, blocks)
    if cues.is_thread:
        _keep_speakers(outline, blocks)
    _drop_last_headings(outline, blocks)
    _keep_pictures(outline)


def _drop_copies(outline: Outline, blocks: list[Block]) -> None:
    """A long stretch said twice is a copy for phones or a carousel. A short one is a refrain."""
    kept = [block for block in blocks if block.kept]
    firsts = {block.text: block for block in reversed(kept)}
    if len(firsts) == len(kept):
        return
    for is_copy, grouped in groupby(kept, lambda block: firsts[block.text] is not block):
        stretch = list(grouped)
        if is_copy and sum(len(block.text) for block in stretch) > _REFRAIN:
            is_reference = any(outline.tag(block.box) in _REFERENCE for block in stretch)
            for block in stretch:
                block.kept = is_reference


def _keep_wholes(outline: Outline) -> None:
    """A table or a simple list with holes in it would mislead."""
    for frame in outline.frames:
        blocks = [block for block in outline.blocks[frame.start : frame.end] if block.text]
        kept = sum(len(block.text) for block in blocks if block.kept)
        if not kept or all(block.kept for block in blocks):
            continue
        is_simple_list = frame.tag != "table" and len(blocks) <= len(frame.children)
        if is_simple_list or (frame.tag == "table" and holds_data(frame, outline.blocks)):
            keep = kept > 0.25 * sum(len(block.text) for block in blocks)
            if keep or is_simple_list:
                for block in blocks:
                    block.kept = keep


def _keep_title(outline: Outline, blocks: list[Block], cues: Cues) -> None:
    """The main heading, and the price and the stock that follow it."""
    titles = [outline.starts[box] for box, name in enumerate(outline.names) if name[:3] == "h1 "]
    kept = [block for block in blocks if block.kept]
    if not titles or not kept:
        return
    first = outline.starts[kept[0].box]
    place = min(titles, key=lambda place: abs(place - first))
    title = outline.blocks[place]
    is_brief = sum(len(block.text) for block in kept) < _BRIEF * len(title.text)
    is_known = title.text[:20].lower() in cues.title.lower()
    title.kept = title.kept or not (cues.is_article and is_brief and is_known)
    near = [] if cues.is_article else outline.blocks[place : place + _PRICE_REACH]
    for fact in (_PRICE, _STOCK):
        if found := next((b for b in near if len(b.text) < 40 and fact.search(b.text)), None):
            found.kept = True


def _fill_sections(outline: Outline, blocks: list[Block]) -> None:
    """A heading kept with nothing under it gets its section back, such as a list of references."""
    for place, block in enumerate(blocks[:-1]):
        if block.kept and not blocks[place + 1].kept and _opens_a_section(outline, block):
            end, section = outline.ends[outline.parents[block.box]], []
            for later in blocks[place + 1 : place + _SECTION_REACH]:
                if outline.starts[later.box] >= end or outline.tag(later.box) in HEADINGS:
                    break
                section.append(later)
            if all(not later.kept and outline.tag(later.box) in _FLOW for later in section):
                for later in section:
                    later.kept = True


def _keep_announced_lists(outline: Outline) -> None:
    """Such as the links under "Downloads", or after "See these:"."""
    for frame in outline.frames:
        before = outline.blocks[frame.start - 1]
        if frame.start and before.kept and frame.end - frame.start < _SECTION_REACH:
            is_announced = before.text.endswith(":") or _opens_a_section(outline, before)
            blocks = outline.blocks[frame.start : frame.end]
            if is_announced and all(outline.tag(block.box) in _FLOW for block in blocks):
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


def _keep_speakers(outline: Outline, blocks: list[Block]) -> None:
    """Who wrote each post: the first linked name since the post before."""
    speaker, distance = None, 0
    for block in blocks:
        distance += 1
        if block.kept and len(block.text) > _POST:
            if speaker and distance <= _SPEAKER_REACH:
                speaker.kept = True
            speaker = None
        elif block.linked and len(block.text) < _LONGEST_NAME:
            names = outline.names[block.box] + outline.names[outline.parents[block.box]]
            if (not speaker or distance > _SPEAKER_REACH) and _SPEAKER.search(names):
                speaker, distance = block, 0


def _drop_last_headings(outline: Outline, blocks: list[Block]) -> None:
    """They head what was left out."""
    for block in reversed(blocks):
        if block.kept:
            if block.linked or outline.tag(block.box) not in HEADINGS - {"h1"}:
                return
            block.kept = False


def _opens_a_section(outline: Outline, block: Block) -> bool:
    is_heading = outline.tag(block.box) in ("h2", "h3") and not block.linked
    return is_heading and (SECTIONS[0] | SECTIONS[1]).isdisjoint(block.text.lower().split())


def _close_gaps(outline: Outline, blocks: list[Block]) -> None:
    """In kept text: a heading over it, code after it, and a sibling paragraph within it."""
    for before, block, after in zip(blocks, blocks[1:], blocks[2:], strict=False):
        if block.kept or not before.kept:
            continue
        tag, parents = outline.tag(block.box), outline.parents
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
            is_near = any(kept[max(place - _PICTURE_REACH, 0) : place + _PICTURE_REACH + 1])
            block.kept = is_near and _is_among_kept(outline, place, block)


def _is_among_kept(outline: Outline, place: int, block: Block) -> bool:
    box = block.box
    while box:
        start = max(outline.starts[box], place - _PICTURE_REACH)
        end = min(outline.ends[box], place + _PICTURE_REACH + 1)
        near = [other for other in outline.blocks[start:end] if other.text]
        is_figure = outline.tag(box) == "figure"
        if near and not is_figure:
            return any(other.kept for other in near)
        if end - start > _PICTURE_REACH and not is_figure:
            break
        box = outline.parents[box]
    return False
