"""Marks the blocks that are a page's main content."""

from tamis.reader.content import Outline
from tamis.reader.selection.rules import keep_by_rules


def choose_main_content(outline: Outline, title: str) -> None:
    keep_by_rules(outline)
    if not any(block.kept and block.text for block in outline.blocks):
        for block in outline.blocks:
            block.kept = True
