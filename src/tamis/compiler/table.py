"""The columns of a list: what each rule gives for every record, and what speaks for each field."""

import math
import re
from collections import Counter
from functools import cached_property
from statistics import fmean

from tamis.compiler.calling import (
    ADDRESSES,
    is_on_sale,
    label_details,
    lacks_qualifier,
    note,
    strongest,
)
from tamis.compiler.column import Column, icons_of, is_link, offset_of
from tamis.compiler.evidence import Witness
from tamis.compiler.fit import TELLING, Fit, fit_of
from tamis.compiler.index.location import Location
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import Group
from tamis.compiler.index.subject import heading_level
from tamis.compiler.meaning import Meaning
from tamis.compiler.rules.options import Record, head_over, rules_for
from tamis.compiler.weights import Features
from tamis.extract.run import run_alone
from tamis.extract.schema import Field
from tamis.extract.shape import shape_of
from tamis.extract.spec import Rule

_TEXT = Field("column")
_READ_ATTRIBUTES = (
    "href",
    "src",
    "data-src",
    "datetime",
    "content",
    "title",
    "class",
    "aria-label",
)
_MOST_SPOTS = 60


class Table:
    """A group of records, seen as columns."""

    def __init__(self, index: PageIndex, group: Group) -> None:
        self.index, self.group = index, group
        self._values: dict[Rule, list[str | None]] = {}

    def values(self, rule: Rule) -> list[str | None]:
        if rule not in self._values:
            locator, records = self.index.locator, self.group.sample
            self._values[rule] = [
                run_alone(locator, r.box.element, rule, _TEXT).value for r in records
            ]
        return self._values[rule]

    @cached_property
    def columns(self) -> list[Column]:
        found: dict[tuple[str | None, ...], Column] = {}
        for record in self._exemplars():
            at = self.group.sample.index(record)
            known = {(column.values[at], column.location.origin) for column in found.values()}
            locations = [
                location for part in record.parts for location in self.index.locations_in(part)
            ]
            readable = [
                s
                for s in locations
                if s.origin == "text" or s.name in _READ_ATTRIBUTES or s.name.startswith("data-")
            ]
            for location in readable[:_MOST_SPOTS]:
                if (location.text, location.origin) not in known and (
                    column := self._column(location, record)
                ):
                    key = (location.origin, *column.values)
                    if key not in found or _appeal(column) > _appeal(found[key]):
                        found[key] = column
        return list(found.values())

    def _exemplars(self) -> list[Record]:
        """A usual record first, then those with markup that it lacks."""
        by_size = sorted(self.group.sample, key=lambda r: sum(p.end - p.start for p in r.parts))
        exemplars, seen = list[Record](), set[str]()
        for record in (by_size[len(by_size) // 2], *by_size[::-1]):
            marks = {box.signature for part in record.parts for box in part.inside(80)}
            if len(exemplars) < 2 or (len(exemplars) < 5 and not marks <= seen):
                exemplars.append(record)
                seen |= marks
        return exemplars

    def _column(self, location: Location, record: Record) -> Column | None:
        best: tuple[float, Column] | None = None
        for cost, rule in rules_for(self.index, location, lambda name: 0, record)[:4]:
            if best and best[0] <= cost:
                break
            column = Column(rule, self.values(rule), location, record, cost)
            if column.given:
                cost += 3 * (1 - column.filled) + 5 * (1 - column.steadiness)
                best = min(best or (cost, column), (cost, column), key=lambda one: one[0])
        return best[1] if best else None

    @cached_property
    def title(self) -> Column | None:
        """The column that names each record."""
        texts = [c for c in self.columns if c.location.origin == "text" and not c.rule.hidden]
        return max(texts, key=self._titleness, default=None)

    def _titleness(self, column: Column) -> float:
        box = column.location.box
        assert box
        letters = fmean(sum(map(str.isalpha, value)) / len(value) for value in column.given[:8])
        length = min(column.length, 35) / 25 - (column.length > 130) * 2
        named = any(
            "title" in n.lower() or "name" in n.lower()
            for b in box.lineage(most=2)
            for n in b.names
        )
        is_address = shape_of(column.given[0]) == "url"
        return (
            2 * bool(heading_level(box))
            + 1.2 * is_link(column)
            + named
            + 2 * column.varied
            + 2 * column.filled
            + length
            + letters
            - 3 * is_address
            - 0.08 * offset_of(column)
            - 2 * self._compound(column)
            - 1.5 * column.rule.extract.startswith("node")
        )

    def _compound(self, column: Column) -> float:
        """Whether it is several columns run together."""
        location = column.location
        if location.origin != "text" or location.end - location.start < 2 or location.box is None:
            return 0
        text_nodes = self.index.elements.text_nodes[location.start : location.end]
        inline = ("b", "em", "strong", "mark", "i")
        homes = {a.box for a in text_nodes if a.box is not location.box and a.box.tag not in inline}
        is_own = any(text_node.box is location.box for text_node in text_nodes)
        return min(len({home.signature for home in homes}) - is_own * 0.7, 3) / 2 if homes else 0

    def describe(self, meaning: Meaning, column: Column) -> tuple[Features, Fit] | None:
        location, kind = column.location, meaning.kind
        box = location.box
        assert box
        fits = [fit_of(meaning, value) for value in column.given[:10]]
        degree = fmean(fit.degree for fit in fits)
        features = self._named(meaning, column)
        # In a list, a `cheese_name` is the title unless the page has a column for it.
        is_own = meaning.may_be_the_subject and kind == "title"
        is_borrowed = lacks_qualifier(meaning, features) and not (
            is_own or Witness.of(self.index).subject.is_about(meaning)
        )
        is_address = location.name in ADDRESSES.get(kind, ()) and kind != "site"
        if location.origin == "attribute":
            is_rating = kind == "rating" and location.name in ("class", "aria-label", "title")
            is_read = is_address or is_rating or location.name in ("datetime", "content")
            if not is_read:
                features = {k: v for k, v in features.items() if k == "data_attribute"}
                if not features:
                    return None
        elif kind in ("link", "image"):
            return None
        is_single = (
            kind not in ("prose", "title") and location.origin == "text" and not meaning.field.many
        )
        features |= {
            "bias": 1,
            "unqualified": is_borrowed,
            "fit": max(degree, 0),
            "misfit": max(-degree, 0),
            "filled": column.filled - 1 + min(column.filled, 0.5),
            "constant": len(column.given) > 2
            and len(set(column.given)) <= 1 + len(column.given) // 20,
            "pieces": math.log(max(location.end - location.start, 1)) * is_single,
            "fragment": column.rule.extract.startswith("node") and not location.label,
            "compound": self._compound(column) * (not meaning.field.many),
            "hidden": column.rule.hidden,
            "is_label": location.is_label and column.varied < 0.6,
        }
        if degree >= 0.55 and (kind in TELLING or meaning.pattern):
            features["telling"] = degree * meaning.distinctness
        if kind == "money":
            features["on_sale"] = is_on_sale(location) and column.filled > 0.9
        if box.struck and kind.endswith("money"):
            features["struck" if kind == "money" else "struck_wanted"] = 1
        if is_address and not meaning.is_qualified:
            features |= {"address": column.varied, "title_address": self._leads_with_title(column)}
        is_title = self._is_in_title(column)
        if features.get("class", 0) >= 0.5 or features.get("head"):
            features["compound"] *= 1 if kind in ("date", "count", "money") else 0.2
            features["pieces"] *= kind != "any"
        elif kind != "title" and location.origin == "text":
            names = [name for above in box.wrappers(column.record.box) for name in above.names]
            features["foreign_name"] = any(map(meaning.names_another, names))
            if (
                kind in ("name", "person", "place")
                and meaning.concept.names
                and not meaning.concept.modest
                and column in self._spare
            ):
                features["spare"] = 1 / len(self._spare)
        if kind == "title" and location.origin == "text":
            features |= {
                "heading": bool(heading_level(box)),
                "link": is_link(column),
                "lead": 2 * column.filled * (column is self.title),
                "varied": column.varied,
            }
        else:
            features["is_title"] = (
                is_title
                and location.origin == "text"
                and not all(f.find == "findPrice" for f in fits)
            )
        if kind == "prose" and location.origin == "text" and not meaning.is_qualified:
            features |= {
                "prose": min(column.length / 70, 1.2) * column.varied,
                "paragraph": box.tag == "p",
            }
        return features, Counter(fits).most_common(1)[0][0]

    @cached_property
    def _spare(self) -> list[Column]:
        """The columns of short words, besides the title. A lone one may be the field."""
        return [
            column
            for column in self.columns
            if column.location.origin == "text"
            and column.location.end - column.location.start == 1
            and column.filled > 0.6
            and len(set(column.given)) > 1
            and not column.rule.hidden
            and all(shape_of(value) in ("word", "words") for value in column.given[:3])
            and not self._is_in_title(column)
        ]

    def _is_in_title(self, column: Column) -> bool:
        title = self.title
        pairs = zip(column.values, title.values, strict=True) if title else ()
        return 2 * sum(bool(a and b and (a in b or b in a) and len(a) > 3) for a, b in pairs) > len(
            column.given
        )

    def _leads_with_title(self, column: Column) -> bool:
        assert column.location.box
        at = self.group.sample.index(column.record)
        title = self.title.values[at] if self.title else None
        return bool(title and title in self.index.elements.text(column.location.box))

    def _named(self, meaning: Meaning, column: Column) -> Features:
        location, found = column.location, dict[str, float]()
        assert location.box
        top = column.record.part_with(location.box)[1]
        if over := head_over(self.index, location.box, top):
            strength = meaning.of_label(over[0])
            note(found, "head" if strength > 0.8 else "head_akin", strength)
            found["foreign_head"] = not strength and location.origin == "text"
            found |= label_details(meaning, over[0])
        if location.label:
            note(found, "label", meaning.of_label(location.label))
        if location.name.startswith("data-"):
            note(found, "data_attribute", float(meaning.of_label(location.name[5:]) > 0.8))
        for box in location.box.lineage(top if top is column.record.box else top.parent, 5):
            names = [
                *box.names,
                *filter(None, map(box.element.attr, ("aria-label", "data-label", "rel"))),
            ]
            is_own = (
                box is location.box and not location.anchor
            ) or box.end - box.start <= location.end - location.start
            if names and (is_own or box.end - box.start <= location.end - location.start + 4):
                strength = strongest(map(meaning.of_name, names))
                if strength > 0 or "class" not in found:
                    note(found, "class" if is_own else "outer_class", strength)
        if column.length < 60 and location.origin == "text":
            note(found, "own_words", max([0, *map(meaning.of_label, column.wording)]))
            note(found, "near_word", max([0, *map(meaning.of_label, self._beside(column))]))
            note(found, "icon", max([0, *map(meaning.of_name, icons_of(location.box))]))
        if link := next((b for b in location.box.lineage(top, 2) if b.tag == "a"), None):
            steps = re.split(r"[/?=#&]", link.element.attr("href") or "")[-4:]
            found["link_path"] = max([0, *map(meaning.of_label, steps)])
        return found

    def _beside(self, column: Column) -> list[str]:
        """The words just before it, and for a number, those just after."""
        location, text_nodes, found = column.location, self.index.elements.text_nodes, []
        ahead = text_nodes[location.start - 1] if location.start > column.record.box.start else None
        if ahead and len(ahead.text) < 40 and ahead.box.tag not in ("a", "button"):
            # In `2 <i>votes</i> 5 <i>answers</i>`, each word is the number's before it.
            number = text_nodes[max(location.start - 2, 0)].text.replace(",", "")
            is_unit = (ahead.text.islower() and number.isdigit()) or ahead.text[0].isdigit()
            found += (
                [] if is_unit and not ahead.text.endswith(("by", ":")) else ahead.text.split()[-1:]
            )
        if location.text[:1].isdigit() and location.end < column.record.parts[-1].end:
            found += (
                [text] if (text := text_nodes[location.end].text).replace(" ", "").isalpha() else []
            )
        return found


def _appeal(column: Column) -> float:
    assert column.location.box
    return 2 * bool(heading_level(column.location.box)) + is_link(column) - 0.3 * column.cost
