"""The hashes by which a variant knows a place again. They hold no text of the page."""

from functools import cached_property

from tamis.compiler.index.elements import IndexedElement, words_of
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.subject import Subject
from tamis.compiler.index.vocabulary import SALE_WORDS
from tamis.extract.run import Found
from tamis.extract.skeleton import digest, path_of

STEPS = (-3, -2, -1, 1, 2, 3)
_MOST_MARKS = 1200


class Marks:
    def __init__(self, index: PageIndex) -> None:
        self.index, self.subject = index, Subject(index)
        self._paths: dict[object, int] = {}

    def path(self, location: Location) -> int:
        box = location.box
        assert box
        alike = box.path, box.classes, box.parent and box.parent.classes
        if alike not in self._paths:
            self._paths[alike] = path_of(box.element)
        return self._paths[alike]

    def place(self, location: Location) -> int:
        where = self.path(location) if location.box else location.origin
        return digest(f"{where} {location.name} {location.label}")

    def label(self, location: Location) -> str:
        """Its label, the head of its column, or else the text just before it."""
        if location.label or location.box is None:
            return location.label
        cell = next((box for box in location.box.lineage(most=5) if box.tag == "td"), None)
        column, nodes = cell and self.index.column_of(cell), self.index.elements.text_nodes
        before = nodes[location.start - 1].text[:60].rstrip(" :：") if location.start else ""
        return (column and column[1]) or before

    @cached_property
    def _digests(self) -> list[int]:
        return [_label_digest(node.text) for node in self.index.elements.text_nodes]

    def neighbours(self, location: Location) -> list[str]:
        """A mark for the text at each of `STEPS`; empty where the page has ended."""
        digests, marks = self._digests, []
        for step in STEPS:
            at = location.start + step if step < 0 else location.end + step - 1
            if step == -1 and location.after:
                marks.append(f"-1 {_label_digest(location.label)}")
            else:
                marks.append(f"{step} {digests[at]}" if 0 <= at < len(digests) else "")
        return marks

    @cached_property
    def places(self) -> list[int]:
        """Every kind of place on the page that has a value."""
        shown = (one for one in self.index.texts if one.label or one.end - one.start == 1)
        found = (*self.index.embedded[: _MOST_MARKS // 4], *shown)
        return list(dict.fromkeys(map(self.place, found[: 10 * _MOST_MARKS])))[:_MOST_MARKS]

    @cached_property
    def short_texts(self) -> dict[str, None]:
        """The keys of the page's short texts: those outside its menus first."""
        nodes = sorted(self.index.elements.text_nodes, key=lambda node: bool(node.box.chrome))
        texts = (node.text.partition(":")[0] for node in nodes if len(node.text) < 200)
        return dict.fromkeys(map(key_of, texts))

    @property
    def texts(self) -> list[int]:
        meta = (key_of(one.text) for one in self.index.embedded[: _MOST_MARKS // 6])
        return [digest(key) for key in (*meta, *self.short_texts)][:_MOST_MARKS]


def _label_digest(text: str) -> int:
    return digest(text[:60].rstrip(" :").lower())


def names_around(box: IndexedElement) -> list[str]:
    return [name for above in box.lineage(most=3) for name in above.names[:4]]


def flaws_of(subject: Subject, location: Location) -> list[str]:
    """What would mark a value as another one: an old price, a menu's, a neighbour's."""
    box = location.box
    if box is None:
        return []
    wrappers = box.wrappers()
    said = [location.label, location.text[:12], *(name for one in wrappers for name in one.names)]
    found = {
        "struck": box.struck,
        "chrome": box.chrome,
        "hidden": box.hider and location.origin == "text",
        "repeated": subject.is_in_a_card(box),
        "on_sale": any(one.tag == "ins" for one in wrappers)
        or any(not SALE_WORDS.isdisjoint(words_of(text)) for text in said),
    }
    return [flaw for flaw, is_there in found.items() if is_there]


def location_of(index: PageIndex, found: Found) -> Location:
    """Where a rule's value stands, as the index has it."""
    raw, rule = found.raw or "", found.rule
    box = index.elements.boxes.get(found.element) if found.element else None
    if box is None:
        way = rule.source, rule.path, rule.selector
        same = (
            s
            for s in index.embedded
            if s.rule and (s.rule.source, s.rule.path, s.rule.selector) == way
        )
        return next(same, None) or Location(raw, rule=rule, name=rule.path or "")
    if rule.extract.startswith("attr:"):
        same = (one for one in index.attributes_of(box) if one.extract == rule.extract)
        return next(same, None) or Location(
            raw, box, box.start, box.end, rule.extract, name=rule.extract[5:]
        )
    box = box.parent if rule.extract == "following" and box.parent else box
    inside = (s for at in range(box.start, box.end)[:300] for s in index.starting[at])
    return next((s for s in inside if s.text == raw), None) or Location(
        raw, box, box.start, box.end
    )
