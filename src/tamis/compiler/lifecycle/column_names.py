"""A list with no fields asked: the page's main list or table, with names for its columns."""

import re
from dataclasses import replace

from tamis.compiler.column import Column
from tamis.compiler.index.elements import words_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.vocabulary import CONTROLS, FILLER_WORDS, STYLE_WORDS
from tamis.compiler.lists import assign, only_groups, spec_for, tables_of
from tamis.compiler.rules.options import head_over
from tamis.compiler.table import Table
from tamis.extract.names import is_generated
from tamis.extract.schema import Field
from tamis.extract.spec import Rule, Spec

_USUAL = ("title", "url", "price", "image", "date", "description")
_MOST_COLUMNS = 40


def name_columns(index: PageIndex) -> Spec | None:
    for table in tables_of(index):
        if any(only_groups(table, other) for other in tables_of(index)):
            continue
        records = table.group.sample
        if 2 * sum(record.box.chrome is not None for record in records) <= len(records):
            rules = _by_heads(table) or _by_content(table)
            if rules:
                return Spec(rules, table.group.selector)
    return None


def _by_heads(table: Table) -> dict[str, Rule]:
    row = table.group.sample[-1].box
    grid = table.index.locator.grid_around(row.element) if row.tag == "tr" else None
    rules: dict[str, Rule] = {}
    heads = grid.heads if grid else []
    for position, head in enumerate(heads[:_MOST_COLUMNS], 1):
        is_named = any(map(str.isalnum, head)) and head not in rules
        rule = Rule(column=head) if is_named else Rule(f":scope > :nth-child({position})")
        if any(table.values(rule)):
            rules[_unused(head or "column", rules)] = replace(rule, confidence=0.99)
    return rules


def _by_content(table: Table) -> dict[str, Rule]:
    leaves = {name: Field(name) for name in _USUAL}
    choices = assign(table, leaves)
    rules = dict(spec_for(table, choices, leaves).fields)
    taken = [choice.column for choice in choices.values()]
    texts = [c for c in table.columns if c.location.origin == "text" and not c.rule.hidden]
    for column in sorted(
        texts, key=lambda c: (c.rule.extract != "text", c.location.end - c.location.start)
    ):
        is_data = (
            column.filled >= 0.2 and not column.location.is_label and len(rules) < _MOST_COLUMNS
        )
        is_data &= (
            any(map(str.isalnum, column.given[0])) and column.given[0].lower() not in CONTROLS
        )
        is_data &= len(set(column.given)) > 1 or _own_name(table.index, column) is not None
        if is_data and not any(_shares_text(column, other) for other in taken):
            taken.append(column)
            name = _unused(_own_name(table.index, column) or "text", rules)
            rules[name] = replace(column.rule, confidence=0.7)
    return rules


def _shares_text(column: Column, other: Column) -> bool:
    if other.location.origin != "text":
        return False
    if column.record == other.record:
        return (
            column.location.start < other.location.end
            and other.location.start < column.location.end
        )
    pairs = [(a, b) for a, b in zip(column.values, other.values, strict=True) if a and b]
    return 2 * sum(a in b or b in a for a, b in pairs) > len(pairs)


def _own_name(index: PageIndex, column: Column) -> str | None:
    location = column.location
    assert location.box
    if over := head_over(index, location.box, column.record.box):
        return over[0]
    if location.label and location.after:
        return "_".join(re.findall(r"\w+", location.label.lower()))
    for box in location.box.wrappers(column.record.box):
        for name in (*box.names[len(box.classes) :], *box.classes):
            words = words_of(name.rpartition("__")[2])
            if not is_generated(name) and not name[-1].isdigit():
                plain = [
                    w for w in re.findall(r"[a-z]+", name.rpartition("__")[2].lower()) if len(w) > 2
                ]
                if (
                    kept := [w for w in plain if w not in FILLER_WORDS | STYLE_WORDS]
                    if words
                    else []
                ):
                    return "_".join(kept)
    return "_".join(re.findall(r"\w+", location.label.lower())) or None


def _unused(name: str, rules: dict[str, Rule]) -> str:
    numbered = (f"{name}_{n}" for n in range(2, len(rules) + 3))
    return name if name not in rules else next(n for n in numbered if n not in rules)
