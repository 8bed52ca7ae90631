"""A page's visible content, free of its markup. Selection and every writer work on this."""

from dataclasses import dataclass, field
from typing import Any

from turbohtml import Element

# A mark is a kind and its value: ("a", href), ("img", element), ("strong", None).
# An embedded page or player is marked as a picture is.
Mark = tuple[str, Any]
Style = tuple[Mark, ...]  # outermost first
Run = tuple[str, Style]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
EMBEDS = {"iframe": "Embedded page", "frame": "Frame", "video": "Video", "audio": "Audio"}
LINE_BREAK = "\0"  # the parser lets none through, and it is not white space


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph's worth of content. `text` is empty for a picture or a rule."""

    runs: list[Run]
    text: str
    box: int
    linked: int = 0  # characters inside links and buttons
    kept: bool = True


@dataclass(slots=True, eq=False)
class Frame:
    """Structure that shows in the output: a heading, list, item, quote, table, row or cell."""

    tag: str
    element: Element
    children: list["Frame | Block"] = field(default_factory=list)
    start: int = 0  # its blocks are `Outline.blocks[start:end]`
    end: int = 0


@dataclass(slots=True)
class Outline:
    """The blocks in order, and the block-level elements ("boxes") around them, as flat columns.

    A box comes after its parent. Box 0 is the page, and is its own parent.
    """

    root: Frame
    blocks: list[Block]
    frames: list[Frame]  # the lists and tables
    parents: tuple[int, ...]
    names: tuple[str, ...]  # "tag class id role"
    tags: tuple[str, ...]
    starts: tuple[int, ...]  # a box's blocks are `blocks[start:end]`
    ends: tuple[int, ...]
    headline: Block | None = None  # written as the main heading, whatever its tag

    def boxes_of(self, tag: str) -> list[int]:
        if tag not in self.tags:
            return []
        return [box for box, other in enumerate(self.tags) if other == tag]
