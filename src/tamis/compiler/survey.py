"""Every place on a page where a value could stand, each with what the page calls it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from turbohtml import Element, Node

from tamis.compiler.outline import HEADINGS, Atom, Box, Outline, words_of
from tamis.compiler.spot import Spot, key_of
from tamis.compiler.unseen import unseen_spots
from tamis.compiler.vocabulary import LABEL_WORDS
from tamis.extract.labels import COLONS, cell_after, line_after
from tamis.extract.locate import Locator
from tamis.extract.shape import shape_of
from tamis.extract.spec import Rule
from tamis.page.document import Page
from tamis.page.text import BLOCK_TAGS, collapse, text_of, visible_text

_LONGEST_TEXT = 6000
_LONGEST_LABEL = 48
_ATTRIBUTES = frozenset(
    {"content", "href", "src", "title", "alt", "value", "datetime", "aria-label"}
)
_LABEL_TAGS = frozenset({"th", "dt", "b", "strong", "label", *HEADINGS[1:]})
_INLINE_LABEL = re.compile(r"(?:^|(?<=[,;|·•] ))([^\W\d][^:：,;|·•]{0,38})[:：](?!//) ?(?=\S)")


class Survey:
    """All that the proposers know of one page."""

    def __init__(self, page: Page | Locator) -> None:
        self.locator = page if isinstance(page, Locator) else Locator(page)
        self.outline = Outline(self.locator)
        self.selections: dict[tuple[Any, ...], list[Element]] = {}
        self.notes: dict[Any, Any] = {}  # what a proposer worked out, for the next to use

    @cached_property
    def texts(self) -> list[Spot]:
        outline, spots = self.outline, dict[tuple[int, int], Spot]()
        for at, atom in enumerate(outline.atoms):
            is_whole = atom.box.end - atom.box.start == 1
            extract = "text" if is_whole else f"node:{atom.nth}"
            spots[at, at + 1] = Spot(atom.text, atom.box, at, at + 1, extract)
        for box in reversed(outline.boxes.values()):
            span = box.start, box.end
            if box.end > box.start and span not in spots and outline.size(box) <= _LONGEST_TEXT:
                spots[span] = Spot(outline.text(box), box, *span)
        for spot in self._runs():
            spots.setdefault((spot.start, spot.end), spot)
        more = [spot for at in range(len(outline.atoms)) for spot in self._label(at, spots)]
        return sorted([*spots.values(), *more], key=lambda spot: (spot.start, spot.end))

    @cached_property
    def attributes(self) -> list[Spot]:
        return [spot for box in self.outline.boxes.values() for spot in attributes_of(box)]

    @cached_property
    def embedded(self) -> list[Spot]:
        return unseen_spots(self.locator, self.outline.title)

    @cached_property
    def spots(self) -> list[Spot]:
        return self.texts + self.attributes + self.embedded

    @cached_property
    def keys(self) -> list[str]:
        return [key_of(spot.text) for spot in self.spots]

    @cached_property
    def starting(self) -> dict[int, list[Spot]]:
        found: dict[int, list[Spot]] = {}
        for spot in self.texts:
            found.setdefault(spot.start, []).append(spot)
        return found

    def has_formal_label(self, spot: Spot) -> bool:
        """Its label ends in a colon, or is marked up as one."""
        ahead = [self.starting[at][0] for at in range(max(spot.start - 2, 0), spot.start)]
        return bool(spot.after) or any(
            one.is_label and spot.label in one.text for one in ahead if spot.label
        )

    @cached_property
    def headlines(self) -> list[str]:
        first = self.locator.tree.select("h1") or self.locator.tree.select("h2, h3")[:1]
        return [visible_text(heading) for heading in first]

    def recurs(self, text: str) -> bool:
        return self._all_text.count(text) > 1 + (len(text) > 12)

    @cached_property
    def _all_text(self) -> str:
        return " ".join(atom.text for atom in self.outline.atoms)

    def spots_in(self, box: Box) -> list[Spot]:
        starts = range(box.start, min(box.end, box.start + 150))
        texts = [s for at in starts for s in self.starting.get(at, ()) if s.end <= box.end]
        return texts + [spot for inner in box.inside(150) for spot in attributes_of(inner)]

    def _runs(self) -> Iterator[Spot]:
        """`<a>Title</a> by <b>Someone</b><br>`: texts with no element of their own."""
        for box in self.outline.boxes.values():
            for n, child in enumerate(box.children[:12] if box.texts else ()):
                if child.tag in BLOCK_TAGS or (n < 2 and child.start < child.end):
                    nodes = line_after(child.element)
                    span = self._span(nodes)
                    if span and 1 < span[1] - span[0] < 40:
                        yield Spot(text_of(nodes), box, *span, "following", anchor=child)
        for at, (word, value) in enumerate(pairwise(self.outline.atoms)):
            is_led = len(word.text) < 16 and word.text.replace(" ", "").isalpha() and value.spaced
            if is_led and value.box.parent is word.box and value.box.tag not in BLOCK_TAGS:
                rule = Rule(label=word.text, extract="withLabel")
                yield Spot(f"{word.text} {value.text}", word.box, at, at + 2, rule=rule)

    def _label(self, at: int, spots: dict[tuple[int, int], Spot]) -> Iterator[Spot]:
        """If this atom is a label, tells the spots that it names; yields those that are new."""
        atoms = self.outline.atoms
        atom = atoms[at]
        if len(atom.text) < 300 and (pairs := list(_INLINE_LABEL.finditer(atom.text))):
            yield from _inline_values(spots[at, at + 1], pairs)
            return
        if not _is_label(atom, atoms[at + 1] if at + 1 < len(atoms) else None):
            return
        cell = cell_after(atom.node)
        span = cell and self._span(cell.nodes)
        if (
            not cell
            or not span
            or self.outline.lengths[span[1]] - self.outline.lengths[span[0]] > _LONGEST_TEXT
        ):
            return
        spots[at, at + 1].is_label = (
            atom.text.endswith(COLONS)
            or atoms[at + 1].text.startswith(COLONS)
            or any(box.tag in ("th", "dt") for box in atom.box.wrappers())
        )
        label, text = atom.text.rstrip(" :："), cell.text
        if span in spots and spots[span].text == text:
            spots[span].label = label
            # One link, or one text in a line, may have company on the next page.
            box = spots[span].box
            is_alone = (
                span[1] - span[0] == 1
                and box
                and (box.tag == "a" or cell.holder.tag not in BLOCK_TAGS)
            )
            is_alone = is_alone or (span[1] - span[0] == 1 and shape_of(text) in ("phone", "email"))
            spots[span].label_extract = "first" if is_alone else "text"
        elif text:
            box = self.outline.boxes.get(cell.holder)
            yield Spot(text, box, *span, rule=Rule(label=label), label=label)
        first = next((i for i in range(*span) if any(map(str.isalnum, atoms[i].text))), None)
        if first is not None and not spots[first, first + 1].label:
            spots[first, first + 1].label = label
            spots[first, first + 1].label_extract = "node"

    def _span(self, nodes: list[Node]) -> tuple[int, int] | None:
        edges = []
        for node in nodes:
            if (box := self.outline.boxes.get(node)) and box.end > box.start:
                edges += [box.start, box.end]
            elif (at := self.outline.positions.get(node)) is not None:
                edges += [at, at + 1]
        return (edges[0], edges[-1]) if edges else None


def attributes_of(box: Box) -> Iterator[Spot]:
    for name, value in box.element.attrs.items():
        if (name in _ATTRIBUTES or name.startswith("data-")) and isinstance(value, str):
            if 0 < len(value) < 2000 and not value.startswith(("{", "data:", "javascript:")):
                yield Spot(collapse(value), box, box.start, box.end, f"attr:{name}", name=name)
        elif name == "class" and "rating" in " ".join(box.classes):
            yield Spot(" ".join(box.classes), box, box.start, box.end, "attr:class", name=name)


def _is_label(atom: Atom, following: Atom | None) -> bool:
    text = atom.text
    if len(text) > _LONGEST_LABEL or following is None or not any(map(str.isalpha, text)):
        return False
    if text.endswith(COLONS) or following.text.startswith(COLONS):
        return True
    if sum(map(str.isdigit, text)) > 3 or atom.box.end - atom.box.start > 2:
        return False
    for box in atom.box.wrappers():
        if box.tag in _LABEL_TAGS or any(LABEL_WORDS & set(words_of(c)) for c in box.classes):
            return True
        if box.tag == "td" and box.parent and len(box.parent.children) in (2, 4) and box.nth % 2:
            return True
    return False


def _inline_values(whole: Spot, pairs: list[re.Match[str]]) -> Iterator[Spot]:
    """`Size: M | Colour: red`, all in one text node."""
    text = whole.text
    for pair, following in zip(pairs, [*pairs[1:], None], strict=True):
        end = following.start() - 2 if following else len(text)
        yield Spot(
            text[pair.end() : end].strip(),
            whole.box,
            whole.start,
            whole.end,
            whole.extract,
            label=pair[1].strip(),
            label_extract="node" if pair.start() == 0 else "",
            after=pair[0].strip(),
            before=text[end : end + 2] if following else None,
        )
