"""Marks the blocks that are a page's main content."""

import os

from turbohtml import Document

from tamis.reader.content import Outline
from tamis.reader.markup.outline import visible_outline
from tamis.reader.selection.cues import Cues
from tamis.reader.selection.landmarks import is_plain, remove_menus
from tamis.reader.selection.mending import mend
from tamis.reader.selection.rules import keep_by_rules

JUDGED_BLOCKS = range(8, 20_000)  # fewer give the model no context; more are not a template


def main_content(tree: Document, cues: Cues) -> Outline:
    plain = is_plain(tree)
    menus = [] if plain else remove_menus(tree)
    outline = visible_outline(tree, set())
    count = len([block for block in outline.blocks if block.text])
    if not count and menus and tree.root:  # the page is its menus
        tree.root.extend(menus)
        return visible_outline(tree, set())
    if plain or count not in JUDGED_BLOCKS:
        keep_by_rules(outline)
    else:
        # numpy's BLAS would start a thread for each core, and they spin. The model needs none.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from tamis.reader.selection.model import keep_by_model

        keep_by_model(outline, cues)
        mend(outline, cues)
    if not any(block.kept and block.text for block in outline.blocks):
        for block in outline.blocks:
            block.kept = True
    return outline
