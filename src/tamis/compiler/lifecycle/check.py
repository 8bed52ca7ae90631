"""The check that every page gets: is each value where, and as, this variant has seen it before?

It costs little and proves little. A page that raises a doubt goes to `review.py`.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from turbohtml import Element

from tamis.compiler.variant import FieldProfile, Layout, Result, Sample
from tamis.extract.locate import Locator
from tamis.extract.receipt import Receipts
from tamis.extract.run import Found, Row, cut, data_of, run_alone, run_spec
from tamis.extract.schema import Schema
from tamis.extract.shape import shape_of
from tamis.extract.skeleton import (
    company_of,
    digest,
    path_of,
    skeleton_of,
    template_of,
    text_before,
)
from tamis.extract.spec import Rule
from tamis.extract.transforms import FOR_TYPE

PROBATION = 3  # a variant's first pages are all reviewed
_VARYING = 4  # so many different texts ahead of a value are no label
_CONVERSIONS = frozenset(FOR_TYPE.values())
_LETTERS = re.compile(r"[^\W\d]{3,}")
_ROWS_CHECKED = 5
_ROWS_REMEMBERED = 12
_LONGEST_REMEMBERED = 1500


@dataclass(frozen=True, slots=True)
class Appearance:
    """How one value stands on the page."""

    place: int
    path: int
    label: int
    shape: str


def printed(found: Found) -> str:
    """The first value as text, before it became a number or a date."""
    value = found.value[0] if isinstance(found.value, list) else found.value
    if isinstance(value, str) and not set(found.rule.transform) & _CONVERSIONS:
        return value
    return next(iter(cut(found.raw or "", found.rule)), "")


def appearance_of(found: Found, row: Row, is_list: bool) -> Appearance:
    rule, element, shape = found.rule, found.element, shape_of(printed(found))
    means = f"{rule.source} {rule.path} {rule.label} {rule.column} {rule.selector}"
    if element is None or rule.source:
        return Appearance(digest(means), digest(means), 0, shape)
    top = row.scope if is_list and isinstance(row.scope, Element) else None
    path = path_of(element, None if rule.sibling else top)
    crowded = found.count > 1 and not isinstance(found.value, list)
    # "Was £60" is not "£60", though both read as 60.
    is_amount = shape == "money" or isinstance(found.value, int | float)
    wording = _LETTERS.findall(found.raw or "")[:2] if is_amount else ""
    place = digest(f"{means} {path} {crowded} {wording} {company_of(element)}")
    is_labelled = rule.label or rule.column or is_list
    return Appearance(place, path, 0 if is_labelled else digest(text_before(element)), shape)


class VariantRun:
    """One variant, run on one page."""

    def __init__(self, locator: Locator, layout: Layout, schema: Schema) -> None:
        self.locator, self.layout, self.schema = locator, layout, schema
        self.spec = layout.variant.spec
        self.leaves = schema.leaves_for(self.spec.fields)
        self.rows = run_spec(locator, self.spec, schema)
        self.template = template_of(locator.page.url)

    @cached_property
    def given(self) -> dict[str, list[tuple[Found, Row]]]:
        """For each field that has a rule, its values."""
        given: dict[str, list[tuple[Found, Row]]] = {}
        for row in self.rows:
            for name, found in row.found.items():
                values = given.setdefault(name, [])
                if found.value is not None:
                    values.append((found, row))
        return given

    @cached_property
    def appearances(self) -> dict[str, list[Appearance]]:
        is_list = self.schema.is_list
        return {
            name: [appearance_of(found, row, is_list) for found, row in values[:_ROWS_CHECKED]]
            for name, values in self.given.items()
            if values
        }

    @cached_property
    def missing(self) -> list[str]:
        traits, count = self.layout.memory.traits, len(self.rows)
        return [
            name
            for name, values in self.given.items()
            if len(values) <= 0.3 * count * (traits[name].filled if name in traits else 0)
        ]

    @cached_property
    def thinner(self) -> list[str]:
        """A list's fields that fewer records have than ever before."""
        traits, count = self.layout.memory.traits, len(self.rows)
        known = (name for name in self.appearances if name in traits and self.schema.is_list)
        return [
            name for name in known if len(self.given[name]) < traits[name].filled * count - 0.01
        ]

    @cached_property
    def unresolved(self) -> list[str]:
        ruled = self.given if self.rows else self.spec.fields
        return [name for name in self.leaves if name not in ruled]

    @cached_property
    def gap(self) -> int:
        """A key for this set of missing fields on this layout."""
        elements = [e for values in self.given.values() if values and (e := values[0][0].element)]
        region: Any = elements[0].parent if elements else None
        for element in elements[1:]:
            while region is not None and region not in element.ancestors:
                region = region.parent
        is_local = len(elements) > 1 and isinstance(region, Element)
        lacked = [name for name, values in self.given.items() if 3 * len(values) <= len(self.rows)]
        return digest(f"{lacked} {skeleton_of(region if is_local else self.locator.tree)}")

    def is_in_place(self, name: str) -> bool:
        """Whether its value has the same tags and classes above it as ever."""
        profile, appearances = self.layout.memory.traits.get(name), self.appearances.get(name, ())
        return profile is not None and any(one.path in profile.paths for one in appearances)

    def is_familiar(self, name: str) -> bool:
        profile, appearances = self.layout.memory.traits.get(name), self.appearances.get(name)
        if profile is None or not appearances:
            return False
        usual = Counter(look.shape for look in appearances).most_common(1)[0][0]
        placed = 2 * sum(look.place in profile.places for look in appearances) > len(appearances)
        return placed and usual in profile.shapes and has_its_label(profile, appearances[0])

    @cached_property
    def passes(self) -> bool:
        memory = self.layout.memory
        if not all(map(self.is_familiar, self.appearances)):
            return False
        if self.missing or self.unresolved or not self.appearances:
            if self.template not in memory.templates:
                return False
            if not self.appearances and not self.schema.is_list:
                return False
        if (self.missing or not self.rows) and not self.lacks_only_the_optional:
            return self.gap in memory.gaps
        return memory.studied >= PROBATION or self.sample in memory.samples

    @property
    def lacks_only_the_optional(self) -> bool:
        traits = self.layout.memory.traits
        return bool(self.missing) and all(
            n in traits and traits[n].missing > 4 for n in self.missing
        )

    @property
    def open_fields(self) -> list[str]:
        """Those for which a review of this page might find a value."""
        variant = self.layout.variant
        doubted = self.missing if self.missing and self.gap not in self.layout.memory.gaps else []
        return (
            [name for name in self.unresolved if name not in variant.barred and self.rows]
            + doubted
            + self.thinner
        )

    @cached_property
    def sample(self) -> Sample:
        rows = [
            {
                n: f.value
                for n, f in row.found.items()
                if f.value is not None
                and not f.rows
                and len(str(f.value))
                < _LONGEST_REMEMBERED * (4 if isinstance(f.value, list) else 1)
            }
            for row in self.rows[:_ROWS_REMEMBERED]
        ]
        return Sample(self.locator.page.url, rows)

    def result(self) -> Result:
        fields = self.schema.fields or tuple(self.leaves.values())
        receipts = Receipts()
        data = [data_of(row, fields) for row in self.rows]
        provenance = [receipts.of_row(row, self.spec.fields) for row in self.rows]
        sample = None if self.locator.page.source.personal or not self.appearances else self.sample
        rest = (
            self.unresolved,
            self._warnings(),
            sample,
            self.suggestions(self.layout.memory.suggested),
        )
        if self.schema.is_list:
            return Result(data, provenance, *rest)
        return Result(data[0], provenance[0], *rest)

    def suggestions(self, suggested: dict[str, list[Rule]]) -> dict[str, list[tuple[Any, float]]]:
        """For each field, the values that these rules give, with their confidence."""
        found: dict[str, list[tuple[Any, float]]] = {}
        scopes = (
            self.locator.records(self.locator.tree, self.spec.records)[:_ROWS_CHECKED]
            if suggested
            else []
        )
        for name, rules in suggested.items():
            for rule in rules:
                given = (
                    run_alone(self.locator, scope, rule, self.leaves[name]) for scope in scopes
                )
                value = next((one.value for one in given if one.value is not None), None)
                if value is not None and all(value != other for other, _ in found.get(name, ())):
                    found.setdefault(name, []).append((value, rule.confidence or 0))
        return found

    def _warnings(self) -> list[str]:
        said = {}
        for row in self.rows:
            for name, found in row.found.items():
                if found.fault and name not in said:
                    effect = "null" if found.value is None else "left out"
                    said[name] = f"{name}: {found.fault}, so it is {effect}."
                elif found.value is None and self.leaves[name].required and name not in said:
                    said[name] = f"{name}: the schema requires it, but the page lacks it."
        return list(said.values())


def has_its_label(profile: FieldProfile, look: Appearance) -> bool:
    return look.label in profile.labels or (len(profile.labels) >= _VARYING and not profile.formal)


def passing(
    locator: Locator, layouts: list[Layout], schema: Schema, lent: str
) -> VariantRun | None:
    """Those that know the page's template are tried first; one that lacks nothing wins."""
    template, best = template_of(locator.page.url), None
    for layout in sorted(layouts, key=lambda one: template not in one.memory.templates):
        if layout.memory.lent == lent and (run := VariantRun(locator, layout, schema)).passes:
            if run.rows and not run.missing and not run.unresolved:
                return run
            if best is None or len(run.appearances) > len(best.appearances):
                best = run
    return best
