"""The model judges blocks one by one. This makes what it kept read as a whole."""

from tamis.reader.content import HEADINGS, Block, Outline
from tamis.reader.selection.cues import Cues
from tamis.reader.writers.tables import holds_data

_BRIEF = 70  # in lengths of its headline; such an article leaves that to `metadata.title`
_PICTURE_REACH = 4  # blocks


def mend(outline: Outline, cues: Cues) -> None:
    blocks = [block for block in outline.blocks if block.text]
    _keep_wholes(outline)
    _close_gaps(outline, blocks)
    _keep_title(outline, blocks, cues)
    _keep_pictures(outline)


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
    titles = [outline.starts[box] for box, name in enumerate(outline.names) if name[:3] == "h1 "]
    if not titles or any(
        outline.blocks[place].kept and outline.blocks[place].text for place in titles
    ):
        return
    kept = [block for block in blocks if block.kept]
    first = outline.starts[kept[0].box] if kept else 0
    title = outline.blocks[min(titles, key=lambda place: abs(place - first))]
    is_brief = sum(len(block.text) for block in kept) < _BRIEF * len(title.text)
    title.kept = not (cues.is_article and is_brief)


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
    blocks = outline.blocks
    for place, block in enumerate(blocks):
        if not block.text:
            block.kept = _is_among_kept(outline, place, block)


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
