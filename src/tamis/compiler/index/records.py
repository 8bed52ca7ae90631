"""Finds the records of a list: elements that repeat, and the selector that takes just those."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from tamis.compiler.index.elements import IndexedElement
from tamis.compiler.index.page import PageIndex
from tamis.compiler.rules.options import Record
from tamis.compiler.rules.selectors import compounds, selectors, tag_of

_SAMPLED = 30
_ALIKE = 0.3  # records that share less of their markup are headings, adverts and the like
_MOST_FOLLOWERS = 6
_NEVER_RECORDS = frozenset({"br", "option", "b", "i", "em", "strong", "th", "thead", "label"})


@dataclass(frozen=True)
class Group:
    selector: str
    records: list[Record]
    likeness: float  # of the records to one another, from 0 to 1

    @cached_property
    def sample(self) -> list[Record]:
        return self.records[:: math.ceil(len(self.records) / _SAMPLED)]


def _marks(index: PageIndex, box: IndexedElement) -> frozenset[str]:
    key = "marks", box
    if key not in index.notes:
        inside = box.inside(80)
        tags = {b.tag for b in inside[1:] if b.tag not in ("b", "em", "strong", "mark", "br")}
        named = {b.signature for b in inside if b.classes and not b.signature[-1].isdigit()}
        grid = index.locator.grid_around(box.element) if box.tag == "tr" else None
        cells = {f"{len(set(grid.rows.get(box.element, ())))} cells"} if grid else set()
        index.notes[key] = frozenset(tags | named | cells or {box.tag})
    marks: frozenset[str] = index.notes[key]
    return marks


def likeness(index: PageIndex, box: IndexedElement, other: IndexedElement) -> float:
    mine, theirs = _marks(index, box), _marks(index, other)
    return len(mine & theirs) / len(mine | theirs)


def main_groups(index: PageIndex, most: int = 5) -> list[Group]:
    """The page's lists, the weightiest first."""
    elements = index.elements
    kinds: dict[tuple[int, str, str], list[IndexedElement]] = {}
    for box in elements.boxes.values():
        if box.parent and box.end > box.start and not box.hider and _may_be_record(box):
            kinds.setdefault((box.depth, box.parent.signature, box.tag), []).append(box)
            if box.classes:
                kinds.setdefault((box.depth, box.parent.signature, box.signature), []).append(box)
    rated = [
        (bulk(index, list(map(Record, boxes))), boxes) for boxes in kinds.values() if _repeat(boxes)
    ]
    groups: dict[tuple[IndexedElement, int], Group] = {}
    for _, boxes in sorted(rated, key=lambda one: -one[0])[: 4 * most]:
        for seed in _typical(index, boxes):
            if (group := group_around(index, seed)) and len(group.records) > 1:
                groups.setdefault((group.records[0].box, len(group.records)), group)
    whole = [
        g for g in groups.values() if not any(_is_part_of(g, other) for other in groups.values())
    ]
    return sorted(whole, key=lambda group: -weight_of(index, group))[:most]


def _is_part_of(group: Group, other: Group) -> bool:
    """Each of its records is only a piece of one of the other's."""
    if other is group or len(other.records) < 0.8 * len(group.records):
        return False
    outer, inner = {record.box for record in other.records}, group.sample
    return 2 * sum(not outer.isdisjoint(r.box.lineage(most=10)[1:]) for r in inner) > len(inner)


def _may_be_record(box: IndexedElement) -> bool:
    if box.tag == "tr":
        return any(cell.tag == "td" for cell in box.children)
    return box.tag not in _NEVER_RECORDS and (box.tag != "td" or box.end - box.start > 2)


def _repeat(boxes: list[IndexedElement]) -> bool:
    return len({box.parent for box in boxes}) < len(boxes)


def _typical(index: PageIndex, boxes: list[IndexedElement]) -> list[IndexedElement]:
    """The member most like the others; and the first, if rows of two kinds take turns."""
    some = boxes[:: math.ceil(len(boxes) / 12) | 1]
    best = max(some, key=lambda box: sum(likeness(index, box, other) for other in some))
    return [best, boxes[0]] if likeness(index, best, boxes[0]) < 0.6 else [best]


def bulk(index: PageIndex, records: list[Record]) -> float:
    """Many records, each with something to say, that are not a menu."""
    elements, some = index.elements, records[:: math.ceil(len(records) / 15)]
    middle = sorted(some, key=lambda record: sum(map(elements.size, record.parts)))[len(some) // 2]
    text_nodes = elements.text_nodes[middle.box.start : middle.parts[-1].end]
    size = sum(len(text_node.text) for text_node in text_nodes)
    links = {
        box
        for text_node in text_nodes[:40]
        for box in text_node.box.lineage(most=2)
        if box.tag == "a"
    }
    richness = {1: 0.25, 2: 0.7}.get(len(text_nodes), 1.0) * min(1, 40 / max(len(text_nodes), 1))
    if len(links) > 3 and sum(map(elements.size, links)) > 0.8 * size:
        richness *= 0.3
    if 2 * sum(record.box.chrome is not None for record in some) > len(some):
        richness *= 0.1
    return math.pow(len(records) * (min(size, 250) + min(size, 1000) / 20), 0.8) * richness


def weight_of(index: PageIndex, group: Group) -> float:
    is_spread = bool(group.records[0].followers)
    return bulk(index, group.records) * group.likeness * (0.85 if is_spread else 1)


def group_around(index: PageIndex, seed: IndexedElement) -> Group | None:
    """The list that this element is a record of."""
    if seed.parent is None or not _may_be_record(seed):
        return None
    boxes, best = index.elements.boxes, None
    worths: dict[IndexedElement, float] = {}
    for cost, selector in _record_selectors(seed):
        found = [boxes[e] for e in index.locator.tree.select(selector) if e in boxes]
        found = [box for box in found if not box.hider]
        if seed not in found:
            continue
        for box in found:
            if box not in worths:
                worths[box] = _worth(index, seed, box, worths)
        worth = sum(worths[box] for box in found) - 0.12 * cost
        if best is None or worth > best[0]:
            best = worth, selector, found
    if best is None:
        return None
    members = [box for box in best[2] if box.end > box.start]
    some = members[:_SAMPLED] or [seed]
    alike = sum(likeness(index, seed, box) for box in some) / len(some)
    return Group(best[1], with_followers(members or [seed]), alike)


def _worth(
    index: PageIndex, seed: IndexedElement, box: IndexedElement, known: dict[IndexedElement, float]
) -> float:
    if box.end == box.start:
        return -0.02
    if box.parent is not seed.parent:
        assert box.parent and seed.parent
        is_cousin = box.depth == seed.depth and all(
            mine.tag == theirs.tag
            and (set(mine.classes) & set(theirs.classes) or mine.classes == theirs.classes)
            for mine, theirs in zip(
                box.parent.lineage(most=4), seed.parent.lineage(most=4), strict=True
            )
        )
        is_reply = box.classes[:1] == seed.classes[:1] != () and any(
            known.get(above, 0) > 0 for above in box.parent.lineage(most=4)
        )
        if box.chrome is not seed.chrome or not (is_cousin or is_reply):
            return -0.6
    alike = likeness(index, seed, box)
    has_its_name = bool(seed.classes) and box.classes == seed.classes
    return min(alike + 0.2 * has_its_name - _ALIKE, 0.3) * 3


def _record_selectors(seed: IndexedElement) -> list[tuple[float, str]]:
    assert seed.parent

    def indifferent(name: str) -> float:
        return 0

    own = compounds(seed, indifferent, in_record=True)[:5]
    own += [(2.7, tag_of(seed))] if all(name != tag_of(seed) for _, name in own) else []
    hooks = [
        name
        for name in seed.element.attrs
        if name.startswith("data-") and name.replace("-", "").isalnum()
    ]
    own += [(2.5, f"{tag_of(seed)}[{name}]") for name in hooks[:2]]
    inner = sorted({c for b in seed.inside(30)[1:] for c in compounds(b, indifferent, True)[:1]})
    own += [(cost + 3, f"{tag_of(seed)}:has({name})") for cost, name in inner[:4]]
    if seed.tag == "tr":
        own.append((3, f"tr:has(> :nth-child({max(len(seed.children), 1)}))"))
    parents = selectors(seed.parent, None, indifferent)
    named = [p for p in parents if ":nth-" not in p[1]][:4]
    parents = [*named, *[p for p in parents if ":nth-" in p[1]][:2]]
    found = [(cost + 0.8, name) for cost, name in own]
    found += [(0.5 * (a + b), f"{parent} > {name}") for a, parent in parents for b, name in own]
    return found


def with_followers(boxes: list[IndexedElement]) -> list[Record]:
    """`dt` is followed by its `dd`. The last `dd` is followed by nothing, so it heads no record."""
    members, runs = set(boxes), dict[IndexedElement, list[IndexedElement]]()
    for parent in {box.parent for box in boxes if box.parent}:
        run: list[IndexedElement] = []
        for child in parent.children:
            if child in members:
                run = runs[child] = []
            elif len(run) < _MOST_FOLLOWERS:
                run.append(child)
    firsts = Counter(_first_said(runs[box]) for box in boxes)
    usual, count = firsts.most_common(1)[0]
    if usual is None or count < 0.6 * len(boxes) or _first_said(runs[boxes[-1]]) is None:
        return [Record(box) for box in boxes]
    most = max(len(runs[box]) for box in boxes[:-1] or boxes)
    return [Record(box, tuple(runs[box][:most])) for box in boxes]


def _first_said(run: list[IndexedElement]) -> str | None:
    return next((box.tag for box in run if box.end > box.start), None)
