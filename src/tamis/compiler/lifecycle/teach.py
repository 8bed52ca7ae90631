"""Turns examples into variants. Examples outrank guesses, and newer examples outrank older ones."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tamis.compiler.features.marks import Marks
from tamis.compiler.features.query import query_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.lifecycle.compile import ranker_for
from tamis.compiler.lifecycle.profile import record_layout, record_page
from tamis.compiler.lifecycle.review import guess
from tamis.compiler.rules.examples import Prior, learn, serves
from tamis.compiler.rules.list_examples import learn_list, learn_rows
from tamis.compiler.rules.matching import nearest_text
from tamis.compiler.rules.verify import Case
from tamis.compiler.scoring.scorer import Model, Scorer
from tamis.compiler.variant import MOST_VARIANTS, FieldProfile, Layout, Taught, TaughtPage, Variant
from tamis.extract.schema import Schema
from tamis.extract.spec import Rule, Spec
from tamis.page.document import Page


class _Page:
    def __init__(self, lesson: TaughtPage, models: Sequence[Model] = ()) -> None:
        self.lesson, self._models = lesson, models

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.index, self._models)

    @cached_property
    def index(self) -> PageIndex:
        return PageIndex(Page(self.lesson.source))

    @cached_property
    def marks(self) -> set[str]:
        boxes = self.index.elements.boxes.values()
        return {
            f"{box.parent.tag} {box.signature}" for box in boxes if box.parent and not box.chrome
        }

    def says(self, name: str) -> bool:
        return any(name in row for row in self.lesson.rows)

    def shows(self, name: str) -> bool:
        return any(row.get(name) not in (None, "", []) for row in self.lesson.rows)


def teach(
    schema: Schema, lessons: list[TaughtPage], layouts: list[Layout], models: Sequence[Model] = ()
) -> Taught:
    """New lessons come first, then the older ones, the latest first."""
    # What is shown now must teach something by itself, whatever its page showed before.
    shown = {
        n for lesson in lessons if lesson.is_new for n in schema.leaves if _Page(lesson).shows(n)
    }
    pages = [_Page(lesson, models) for lesson in _merged(lessons)]
    new = [page for page in pages if page.lesson.is_new]
    made, warnings, learnt = list[Layout](), list[str](), False
    for group in _by_layout(schema, pages):
        if not any(page.lesson.is_new and page.lesson.rows for page in group) and (
            made or any(p.lesson.rows for p in new)
        ):
            continue
        fresh = [page for page in group if page.lesson.is_new]
        outdated = [one for one in layouts if any(_answers(one, page, schema) for page in fresh)]
        layout = _layout_for(schema, group, outdated, shown, warnings) if fresh else None
        if layout:
            learnt = True
            made.append(layout)
            layouts = [one for one in layouts if not any(one is other for other in outdated)]
    # At the limit, what was guessed goes before what was taught.
    others = sorted(layouts, key=lambda one: (not one.variant.is_users, -one.memory.uses))
    kept = [page.lesson for page in pages if page.lesson.rows and not page.lesson.source.personal]
    return Taught((made + others)[:MOST_VARIANTS], kept, list(dict.fromkeys(warnings)), learnt)


def _merged(lessons: list[TaughtPage]) -> list[TaughtPage]:
    """A page taught again says anew what it says, and keeps the rest if it is unchanged."""
    merged: list[TaughtPage] = []
    for lesson in lessons:
        same = next((m for m in merged if m.source.body == lesson.source.body), None)
        if same is None:
            merged.append(lesson)
        elif len(same.rows) == len(lesson.rows) == 1 and not _is_other_record(same, lesson):
            same.rows = [lesson.rows[0] | same.rows[0]]
        elif same.is_new == lesson.is_new:
            same.rows += lesson.rows
    return merged


def _is_other_record(lesson: TaughtPage, other: TaughtPage) -> bool:
    shared = lesson.rows[0].keys() & other.rows[0].keys()
    return len(shared) > 1 and all(lesson.rows[0][name] != other.rows[0][name] for name in shared)


def _by_layout(schema: Schema, pages: list[_Page]) -> list[list[_Page]]:
    groups: list[list[_Page]] = []
    for page in sorted(pages, key=lambda page: not page.lesson.rows):
        home = next((group for group in groups if _share_layout(schema, group[0], page)), None)
        if home is None:
            groups.append([page])
        else:
            home.append(page)
    return groups


def _share_layout(schema: Schema, first: _Page, page: _Page) -> bool:
    if len(first.marks & page.marks) >= 0.6 * len(first.marks | page.marks):
        return True
    spec = _learn(schema, [first], [])
    if spec is None:
        return False
    return _answers(Layout(Variant("examples", spec)), page, schema)


def _answers(layout: Layout, page: _Page, schema: Schema) -> bool:
    """Whether the page is of this variant's layout, be its values right or wrong."""
    run = VariantRun(page.index.locator, layout, schema)
    traits = layout.memory.traits
    lacked = {name for name in run.given if page.says(name) and not page.shows(name)}
    placed = [
        n
        for n, appearances in run.appearances.items()
        if not traits.get(n) or not traits[n].paths or appearances[0].path in traits[n].paths
    ]
    return bool(placed) and 2 * len(placed) > len(run.given.keys() - lacked) - bool(traits)


def _learn(schema: Schema, pages: list[_Page], samples: list[_Page]) -> Spec | None:
    if schema.is_list:
        return learn_list(schema.leaves, [(page.scorer, page.lesson.rows) for page in pages])
    rules: dict[str, Rule] = {}
    for name, wanted in schema.leaves.items():
        saying = [page for page in pages if page.says(name)]
        if wanted.type == "object":
            rule = learn_rows(wanted, [(page.scorer, page.lesson.rows[0][name]) for page in saying])
        else:
            cases = [Case(page.index, wanted, page.lesson.rows[0][name]) for page in saying]
            others = [Case(page.index, wanted, None) for page in samples]
            query = query_of(name, wanted)
            priors = (
                Prior(query, ranker_for(page.scorer, schema.leaves, False)) for page in saying
            )
            rule = learn(list(zip(priors, cases, strict=True)), others)
            for page, case in zip(saying, cases, strict=True):
                if rule and not page.lesson.is_new and not serves(rule, case):
                    del page.lesson.rows[0][name]  # a newer example contradicts it
        if rule:
            rules[name] = rule
    return Spec(rules) if rules else None


def _layout_for(
    schema: Schema, group: list[_Page], outdated: list[Layout], told: set[str], warnings: list[str]
) -> Layout | None:
    shown = [page for page in group if page.lesson.rows]
    if not shown:
        spec: Spec | None = guess(group[0].scorer, schema).spec
        return (
            _studied(Layout(Variant("structure", spec)), group, schema)
            if spec and spec.fields and not outdated
            else None
        )
    spec = _learn(schema, shown, [page for page in group if not page.lesson.rows])
    fresh = [page for page in shown if page.lesson.is_new]
    unmet = [name for name in schema.leaves if _warn(schema, spec, fresh, name, warnings)]
    if (
        spec is None
        and outdated
        and not any(page.shows(n) for page in fresh for n in schema.leaves)
    ):
        spec = replace(outdated[0].variant.spec, fields={})
    claimed = {name for name in told if any(page.shows(name) for page in fresh)}
    if spec is None or (claimed and claimed.issubset(unmet)):
        return None
    now = time.time()
    variant = Variant("examples", spec, barred=[name for name in unmet if name not in spec.fields])
    variant.taught = dict.fromkeys(spec.fields, now)
    for old in outdated:
        _inherit(variant, old.variant, schema, shown)
    layout = _studied(Layout(variant), group, schema)
    layout.memory.uses = sum(old.memory.uses for old in outdated)
    return layout if variant.spec.fields else None


def _inherit(variant: Variant, old: Variant, schema: Schema, pages: list[_Page]) -> None:
    """The examples say nothing of these fields, so their rules stay."""
    for name, rule in old.spec.fields.items():
        if name in variant.spec.fields:
            if name in old.taught and not any(p.lesson.is_new and p.says(name) for p in pages):
                variant.taught[name] = old.taught[name]
            continue
        if name in variant.barred and name not in old.taught:
            continue
        spec = replace(variant.spec, fields=variant.spec.fields | {name: rule})
        runs = [
            VariantRun(p.index.locator, Layout(replace(variant, spec=spec)), schema) for p in pages
        ]
        denied = [t for t, p in zip(runs, pages, strict=True) if p.says(name) and not p.shows(name)]
        if not any(name in run.appearances for run in denied):
            variant.spec, variant.written = spec, variant.written or old.written
            variant.taught |= {name: old.taught[name]} if name in old.taught else {}
            variant.barred = [barred for barred in variant.barred if barred != name]


def _studied(layout: Layout, pages: list[_Page], schema: Schema) -> Layout:
    for page in pages[:8][::-1]:
        run = VariantRun(page.index.locator, layout, schema)
        if run.appearances:
            record_page(page.index, run)
        for name in schema.leaves:
            if page.says(name) and not page.shows(name):
                layout.memory.traits.setdefault(name, FieldProfile(missing=1))
                record_layout(Marks(page.index), layout.memory)
    return layout


def _warn(
    schema: Schema, spec: Spec | None, pages: list[_Page], name: str, warnings: list[str]
) -> bool:
    """Whether no page gave this field the value that its example claims."""
    wanted, met = schema.leaves[name], []
    for page in (page for page in pages if page.shows(name)):
        value = next(row[name] for row in page.lesson.rows if row.get(name) not in (None, "", []))
        rule = spec.fields.get(name) if spec else None
        is_checked = rule and not schema.is_list and wanted.type != "object"
        met.append(
            serves(rule, Case(page.index, wanted, value))
            if rule and is_checked
            else rule is not None
        )
        if not met[-1]:
            first = value[0] if isinstance(value, list) else value
            nearest = nearest_text(page.index, first)
            where = page.lesson.source.url or "the page"
            if nearest == str(first):
                warnings.append(
                    f"{name}: {str(first)[:80]!r} is on {where}, but no rule fits the examples."
                )
            else:
                advice = f" The nearest text is {nearest[:200]!r}." if nearest else ""
                warnings.append(f"{name}: {str(first)[:120]!r} is not on {where}.{advice}")
    return bool(met) and not any(met)
