"""What one rule gives for every record of a list."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from tamis.compiler.index.elements import IndexedElement
from tamis.compiler.index.location import Location
from tamis.compiler.rules.options import Record
from tamis.extract.shape import are_akin, shape_of
from tamis.extract.spec import Rule


@dataclass(eq=False)
class Column:
    rule: Rule
    values: list[str | None]  # one for each record of the group's sample
    location: Location  # where it stands in `record`
    record: Record
    cost: float

    @cached_property
    def given(self) -> list[str]:
        return [value for value in self.values if value]

    @property
    def filled(self) -> float:
        return len(self.given) / len(self.values)

    @cached_property
    def varied(self) -> float:
        return len(set(self.given)) / len(self.given)

    @cached_property
    def length(self) -> float:
        return fmean(map(len, self.given))

    @cached_property
    def steadiness(self) -> float:
        shapes = [shape_of(value) for value in self.given[:12]]
        usual = Counter(shapes).most_common(1)[0][0]
        return fmean(are_akin(usual, shape) for shape in shapes)

    @cached_property
    def wording(self) -> list[str]:
        """The words that most of its values share: `by`, `views`."""
        words = Counter(
            w for v in self.given for w in set(re.findall(r"[^\W\d_]+", v[:80].lower()))
        )
        return [word for word, count in words.items() if count > max(0.6 * len(self.given), 1)]


def icons_of(box: IndexedElement) -> list[str]:
    """The names of the pictures in it, or just ahead of it."""
    icons = []
    for one in box.wrappers():
        siblings = one.parent.children[:30] if one.parent else []
        ahead = siblings[siblings.index(one) - 1 :][:1] if one in siblings[1:] else []
        icons += [near.element for near in (*one.children[:3], *ahead) if near.end == near.start]
        icons += one.element.select(":scope > svg")[:1]
    said = [icon.attr(name) for icon in icons for name in ("aria-label", "title", "alt")]
    return [
        *filter(None, said),
        *(name for icon in icons for name in (icon.attr("class") or "").split()),
    ]


def is_link(column: Column) -> bool:
    assert column.location.box
    return any(box.tag == "a" for box in column.location.box.lineage(column.record.box.parent, 8))


def offset_of(column: Column) -> int:
    return column.location.start - column.record.box.start
