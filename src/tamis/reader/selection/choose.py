"""Marks the blocks that are a page's main content."""

import os

from turbohtml import Document

from tamis.reader.content import Outline
from tamis.reader.markup.outline import visible_outline
from tamis.reader.selection.cues import Cues
from tamis.reader.selection.headline import keep_headline
from tamis.reader.selection.landmarks import is_plain, remove_menus
from tamis.reader.selection.manuals import keep_region
from tamis.reader.selection.mending import mend
from tamis.reader.selection.pagers import remove_pagers
from tamis.reader.selection.rules import keep_by_rules
from tamis.reader.selection.unmarked import keep_unmarked_region

JUDGED_BLOCKS = range(8, 20_000)  # fewer give the model no context; more are not a template


def keep_by_packaged_model(outline: Outline, cues: Cues) -> None:
    # numpy's BLAS would start a thread for each core, and they spin. The model needs none.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from tamis.reader.selection.model import keep_by_model

    keep_by_model(outline, cues)


def main_content(tree: Document, cues: Cues) -> Outline:
    outline, needs_model = outline_to_judge(tree, cues)
    if needs_model:
        keep_by_packaged_model(outline, cues)
        mend(outline, cues)
    return finished(outline, cues)


def outline_to_judge(tree: Document, cues: Cues) -> tuple[Outline, bool]:
    """The page's blocks, and whether a model must choose among them. If not, rules have."""
    remove_pagers(tree)
    if cues.is_manual:
        is_marked = keep_region(tree, cues.title)
        outline = visible_outline(tree, set())
        if not is_marked:
            keep_unmarked_region(outline)
        return outline, False
    plain = is_plain(tree)
    menus = [] if plain else remove_menus(tree)
    outline = visible_outline(tree, set())
    count = len([block for block in outline.blocks if block.text])
    if not count and menus and tree.root:  # the page is its menus
        tree.root.extend(menus)
        return visible_outline(tree, set()), False
    if plain or count not in JUDGED_BLOCKS:
        keep_by_rules(outline)
        return outline, False
    return outline, True


def finished(outline: Outline, cues: Cues) -> Outline:
    """With its headline and no rule at either end; or all of it, if nothing was kept."""
    if not any(block.kept and block.text for block in outline.blocks):
        for block in outline.blocks:
            block.kept = True
    keep_headline(outline, cues.title)
    for blocks in (outline.blocks, reversed(outline.blocks)):
        for block in blocks:
            if block.kept and outline.tags[block.box] != "hr":
                break
            block.kept = False
    return outline
