"""The memory proposer for lists: which records, and which of their columns, are the old ones."""

from collections import Counter
from dataclasses import replace
from math import sqrt
from statistics import fmean

from tamis.compiler.column import Column
from tamis.compiler.index.location import key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import Group, with_followers
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.lifecycle.profile import names_around, spot_of
from tamis.compiler.lists import Choice, assign, best_table, completed, spec_for, tables_of
from tamis.compiler.meaning import meaning_of
from tamis.compiler.rules.verify import is_positional
from tamis.compiler.structure import read_as, typed
from tamis.compiler.table import Table
from tamis.compiler.variant import FieldProfile, Sample
from tamis.compiler.verdict import Verdict, apply_cuts, cuts_in
from tamis.extract.locate import unit_of
from tamis.extract.shape import are_akin, mask_of, shape_of
from tamis.extract.spec import Rule


class ListBallot:
    def __init__(self, index: PageIndex, run: VariantRun, samples: list[Sample]) -> None:
        self.index, self.run = index, run
        self.memory, self.variant = run.layout.memory, run.layout.variant
        self.leaves = {n: f for n, f in run.leaves.items() if n not in self.variant.barred}
        self.remembered: dict[str, set[str]] = {}
        for row in (row for sample in samples for row in sample.rows):
            for name, value in row.items():
                first = value[0] if isinstance(value, list) else value
                self.remembered.setdefault(name, set()).add(key_of(str(first)))
        self._incumbents: dict[str, Column] = {}

    def decide(self) -> tuple[str | None, dict[str, Verdict]]:
        """The selector for the records, and a verdict on each field."""
        run, rules = self.run, self.run.spec.fields
        standing = {n: Verdict(rules.get(n), False, n in run.appearances, True) for n in run.leaves}
        old = self._old_table()
        if run.rows and (old is None or not self.memory.studied):
            return run.spec.root, standing
        if old and self._are_the_same_records(old):
            return run.spec.root, standing | self._amend(old)
        known = self.memory.other_lists
        tables = [t for t in tables_of(self.index) if t.group.selector not in known]
        best = best_table([old, *tables] if old else tables, self.leaves, self._votes)
        if best is None:
            return None, {name: Verdict(None, bool(run.rows)) for name in run.leaves}
        if old and best[0].group.records == old.group.records:
            return run.spec.root, standing | self._amend(old)
        verdicts = {name: Verdict(None, True) for name in run.leaves}
        return best[0].group.selector, verdicts | self._verdicts(*best)

    def _old_table(self) -> Table | None:
        run, boxes = self.run, self.index.elements.boxes
        if run.spec.source or not run.spec.root or not run.rows:
            return None
        records = with_followers(
            [boxes[row.scope] for row in run.rows if row.scope in boxes]
            or [self.index.elements.body]
        )
        table = Table(self.index, Group(run.spec.root, records, 1))
        sampled = {record.box.element: record for record in table.group.sample}
        for name, values in run.given.items():
            shown = next((v for v in values if v[1].scope in sampled and v[0].element), None)
            if shown and name in run.spec.fields:
                location, rule = spot_of(self.index, shown[0]), replace(shown[0].rule, transform=())
                column = Column(rule, table.values(rule), location, sampled[shown[1].scope], 0)
                if location.box and column.given:
                    self._incumbents[name] = column
        return table

    def _are_the_same_records(self, old: Table) -> bool:
        traits, appearances = self.memory.traits, self.run.appearances
        placed = [
            n
            for n in appearances
            if n in traits and any(k.path in traits[n].paths for k in appearances[n])
        ]
        is_aside = all(record.box.chrome for record in old.group.sample)
        outweighed = (
            len(tables_of(self.index)) and len(old.group.records) < 4 and not self._is_at_home(old)
        )
        return 2 * len(placed) >= len(self.run.given) and not is_aside and not outweighed

    def _is_at_home(self, old: Table) -> bool:
        parent = old.group.records[0].box.parent
        return not self.memory.home or bool(parent and parent.element.matches(self.memory.home))

    def _amend(self, table: Table) -> dict[str, Verdict]:
        """The records stand. A field's rule goes only if a better column has turned up."""
        run = self.run
        doubted = [n for n in self.leaves if not run.is_familiar(n) or n in run.missing]
        # A fact that no record counts is absent, however like it the others look.
        counted = {name for name, rule in run.spec.fields.items() if unit_of(rule)}
        doubted = [name for name in doubted if name not in counted]
        verdicts = {}
        for name in run.thinner if self.variant.source != "manual" else ():
            rule, field = run.spec.fields[name], run.leaves[name]
            fuller = rule if unit_of(rule) else completed(rule, meaning_of(name, field), table)
            if fuller != rule:
                verdicts[name] = Verdict(fuller, False, True, True, extends=True)
        if not doubted:
            return verdicts
        table.columns[:0] = self._incumbents.values()
        choices = assign(table, self.leaves, self._votes)
        for name in doubted:
            choice, held = choices.get(name), self._incumbents.get(name)
            if choice and not (held and _says_the_same(choice.column, held)):
                if name not in run.spec.fields or choice.score > 2:
                    verdicts |= self._verdicts(table, {name: choice})
            elif held and not choice and self._likeness(name, held) < -3:
                verdicts[name] = Verdict(None, True)
        return verdicts

    def _verdicts(self, table: Table, choices: dict[str, Choice]) -> dict[str, Verdict]:
        verdicts = {}
        for name, rule in spec_for(table, choices, self.leaves).fields.items():
            if name in self.variant.taught and (old := self.run.spec.fields.get(name)):
                column, field = choices[name].column, self.leaves[name]
                if self._cut(name, column) != column.given[:12]:
                    rule = replace(rule, **cuts_in(old))
                elif not field.many and not cuts_in(old):
                    rule = replace(rule, after=column.rule.after, transform=())
                rule = replace(typed(rule, field, old.language), confidence=None)
            verdicts[name] = Verdict(rule, True, True, choices[name].score > 0)
        return verdicts

    def _cut(self, name: str, column: Column) -> list[str]:
        change = cuts_in(self.run.spec.fields.get(name) or Rule())
        given = column.given[:12]
        if column is self._incumbents.get(name):
            change = {"transform": change["transform"]} if "transform" in change else {}
        cut = [text for value in given if (text := apply_cuts(self.index, value, change))]
        return cut if 2 * len(cut) > len(given) else given

    def _votes(self, name: str, table: Table, column: Column) -> float:
        profile = self.memory.traits.get(name, FieldProfile())
        if not profile.seen:
            return -9 if profile.missing else 0
        votes = self._likeness(name, column)
        texts, field = self._cut(name, column), self.leaves[name]
        if field.type != "string":
            texts = [str(read_as(self.index, text, column.rule, field).value) for text in texts]
        votes += 7 * sqrt(fmean(key_of(text) in self.remembered.get(name, ()) for text in texts))
        box = column.location.box
        if box and box.struck and "struck" not in profile.flaws:
            return -2
        if column is self._incumbents.get(name) and self._likeness(name, column) > -3:
            is_placed = any(look.path in profile.paths for look in self.run.appearances[name])
            votes += (
                8
                if column.rule.column or column.rule.label
                else (3 + 4 * is_placed - 3 * is_positional(column.rule))
            )
        elif column in self._incumbents.values():
            votes -= 2
        if box and profile.names:
            votes += 1.5 * (profile.names[0] in names_around(box)[:4])
        return votes + 0.5 * bool(box and box.tag == profile.tag)

    def _likeness(self, name: str, column: Column) -> float:
        profile, texts = self.memory.traits.get(name, FieldProfile()), self._cut(name, column)
        if not profile.shapes:
            return 1
        shape = Counter(map(shape_of, texts)).most_common(1)[0][0]
        is_akin = any(are_akin(shape, known) for known in profile.shapes)
        masked = fmean(len(mask) > 4 and mask in profile.masks for mask in map(mask_of, texts))
        return 1.5 + 3 * masked if shape in profile.shapes else -0.5 if is_akin else -5


def _says_the_same(column: Column, held: Column) -> bool:
    pairs = [(a, b) for a, b in zip(column.values, held.values, strict=True) if a or b]
    return fmean(bool(a and b and (a in b or b in a)) for a, b in pairs) > 0.7
