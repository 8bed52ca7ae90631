"""A list with no fields asked: the page's main list or table, with names for its columns."""

import re
from dataclasses import replace

from tamis.compiler.column import Column
from tamis.compiler.lists import assign, only_groups, spec_for, tables_of
from tamis.compiler.outline import words_of
from tamis.compiler.rules import head_over
from tamis.compiler.survey import Survey
from tamis.compiler.table import Table
from tamis.compiler.vocabulary import CONTROLS, FILLER_WORDS, STYLE_WORDS
from tamis.extract.names import is_generated
from tamis.extract.schema import Field
from tamis.extract.spec import Rule, Spec

_USUAL = ("title", "url", "price", "image", "date", "description")
_MOST_COLUMNS = 40


def name_columns(survey: Survey) -> Spec | None:
    for table in tables_of(survey):
        if any(only_groups(table, other) for other in tables_of(survey)):
            continue
        records = table.group.sample
        if 2 * sum(record.box.chrome is not None for record in records) <= len(records):
            rules = _by_heads(table) or _by_content(table)
            if rules:
                return Spec(rules, table.group.selector)
    return None


def _by_heads(table: Table) -> dict[str, Rule]:
    row = table.group.sample[-1].box
    grid = table.survey.locator.grid_around(row.element) if row.tag == "tr" else None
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
    texts = [c for c in table.columns if c.spot.origin == "text" and not c.rule.hidden]
    for column in sorted(
        texts, key=lambda c: (c.rule.extract != "text", c.spot.end - c.spot.start)
    ):
        is_data = column.filled >= 0.2 and not column.spot.is_label and len(rules) < _MOST_COLUMNS
        is_data &= (
            any(map(str.isalnum, column.given[0])) and column.given[0].lower() not in CONTROLS
        )
        is_data &= len(set(column.given)) > 1 or _own_name(table.survey, column) is not None
        if is_data and not any(_shares_text(column, other) for other in taken):
            taken.append(column)
            name = _unused(_own_name(table.survey, column) or "text", rules)
            rules[name] = replace(column.rule, confidence=0.7)
    return rules


def _shares_text(column: Column, other: Column) -> bool:
    if other.spot.origin != "text":
        return False
    if column.record == other.record:
        return column.spot.start < other.spot.end and other.spot.start < column.spot.end
    pairs = [(a, b) for a, b in zip(column.values, other.values, strict=True) if a and b]
    return 2 * sum(a in b or b in a for a, b in pairs) > len(pairs)


def _own_name(survey: Survey, column: Column) -> str | None:
    spot = column.spot
    assert spot.box
    if over := head_over(survey, spot.box, column.record.box):
        return over[0]
    if spot.label and spot.after:
        return "_".join(re.findall(r"\w+", spot.label.lower()))
    for box in spot.box.wrappers(column.record.box):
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
    return "_".join(re.findall(r"\w+", spot.label.lower())) or None


def _unused(name: str, rules: dict[str, Rule]) -> str:
    numbered = (f"{name}_{n}" for n in range(2, len(rules) + 3))
    return name if name not in rules else next(n for n in numbered if n not in rules)
