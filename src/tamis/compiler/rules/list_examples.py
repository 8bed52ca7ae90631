"""The examples proposer for lists: from a record or two, to the rules for all of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tamis.compiler.index.elements import IndexedElement
from tamis.compiler.index.location import Location
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import Group, group_around
from tamis.compiler.lists import completed
from tamis.compiler.meaning import meaning_of
from tamis.compiler.rules.examples import learn
from tamis.compiler.rules.matching import ExpectedValue
from tamis.compiler.rules.options import Record
from tamis.compiler.rules.verify import Case
from tamis.compiler.table import Table
from tamis.extract.locate import unit_of
from tamis.extract.schema import Field, Schema
from tamis.extract.spec import Rule, Spec

Values = dict[str, Any]  # by the names of `Schema.leaves`
Sighted = dict[str, list[Location]]
_MOST_EXAMPLES = 6
_SAMPLES = 16


@dataclass(frozen=True, slots=True)
class Placed:
    index: PageIndex
    group: Group
    examples: list[tuple[Record, Values]]


def flatten(data: Values, fields: Sequence[Field], prefix: str = "") -> Values:
    flat: Values = {}
    for field in fields:
        if field.name not in data:
            continue
        value, name = data[field.name], prefix + field.name
        if field.type == "object" and not field.many:
            inner = value if isinstance(value, dict) else {c.name: None for c in field.children}
            flat |= flatten(inner, field.children, f"{name}.")
        else:
            flat[name] = value
    return flat


def learn_list(
    leaves: dict[str, Field],
    pages: Sequence[tuple[PageIndex, list[Values]]],
    within: IndexedElement | None = None,
) -> Spec | None:
    placed = [p for index, rows in pages if (p := _place(index, leaves, rows, within))]
    if not placed:
        return _from_embedded(leaves, *pages[0]) if pages and not within else None
    selector = max(
        placed, key=lambda p: sum(_holds(p.group.selector, o) for o in placed)
    ).group.selector
    placed = [one for one in placed if _holds(selector, one)]
    rules, table = {}, Table(placed[0].index, placed[0].group)
    for name, field in leaves.items():
        shown = [(p.index, r, v[name]) for p in placed for r, v in p.examples if name in v]
        if field.type == "object":
            rule = next(
                filter(None, (learn_rows(field, [(s, v)], r.box) for s, r, v in shown if v)), None
            )
        else:
            records = placed[0].group.sample
            some = records[:: math.ceil(len(records) / _SAMPLES)]
            samples = [Case(placed[0].index, field, None, record) for record in some]
            cases = [Case(index, field, value, record) for index, record, value in shown]
            rule = learn(meaning_of(name, field), cases, samples if len(samples) > 1 else ())
            if rule and not unit_of(rule) and all(case.wanted for case in cases):
                rule = completed(rule, meaning_of(name, field), table)
        if rule:
            rules[name] = rule
    return Spec(rules, selector) if rules else None


def learn_rows(
    field: Field, pages: Sequence[tuple[PageIndex, Any]], within: IndexedElement | None = None
) -> Rule | None:
    """For an array of objects."""
    flat = [
        (index, [flatten(row, field.children) for row in rows]) for index, rows in pages if rows
    ]
    spec = learn_list(Schema(field.children).leaves, flat, within)
    return spec.records if spec else None


def _holds(selector: str, placed: Placed) -> bool:
    return all(record.box.element.matches(selector) for record, _ in placed.examples)


def _place(
    index: PageIndex, leaves: dict[str, Field], rows: list[Values], within: IndexedElement | None
) -> Placed | None:
    rows = rows[:_MOST_EXAMPLES]
    sighted = [_sight(index, leaves, row) for row in rows]
    seeds: dict[IndexedElement, None] = {}
    for example in sighted[:3]:
        for locations in sorted(example.values(), key=len)[:2]:
            for location in locations[:4]:
                assert location.box
                seeds |= dict.fromkeys(_around(location.box, example, within))
    best: tuple[float, Placed] | None = None
    for seed in list(seeds)[:40]:
        group = group_around(index, seed)
        if group is None:
            continue
        matched = _match(group, sighted)
        covered = sum(count for _, count in matched.values())
        worth = 10 * covered + group.likeness * math.log(len(group.records) + 0.1) * 2
        worth += (
            -3 * (seed.chrome is not None)
            - 1.5 * bool(group.records[0].followers)
            - 0.01 * seed.depth
        )
        if covered and (best is None or worth > best[0]):
            best = worth, Placed(index, group, [(r, rows[at]) for at, (r, _) in matched.items()])
    return best[1] if best else None


def _around(
    box: IndexedElement, example: Sighted, within: IndexedElement | None
) -> list[IndexedElement]:
    """The ancestors that could be the record: those about the first to hold all its values."""
    lineage = box.lineage(within, 14)
    counts = [_covered(Record(above), example) for above in lineage]
    first = counts.index(max(counts)) if counts else 0
    return lineage[max(first - 2, 0) : first + 4]


def _sight(index: PageIndex, leaves: dict[str, Field], row: Values) -> Sighted:
    count = len(index.texts) + len(index.attributes)
    locations, keys, found = index.locations[:count], index.keys[:count], {}
    for name, field in leaves.items():
        value = row.get(name)
        value = value[0] if isinstance(value, list) and value else value
        if field.type != "object" and value not in (None, "", []):
            occurrences = ExpectedValue(value, field, index.locator).occurrences(locations, keys)
            occurrences.sort(key=lambda one: (one[1][0][0] > 0.5, one[0].origin != "text"))
            if (
                occurrences
                and occurrences[0][0].origin == "text"
                and occurrences[0][1][0][0] <= 0.5
            ):
                # It is printed whole, so an address that merely holds it marks no record.
                occurrences = [s for s in occurrences if s[0].origin == "text" or s[1][0][0] <= 0.5]
            if occurrences:
                found[name] = [location for location, _ in occurrences]
    return found


def _covered(record: Record, example: Sighted) -> int:
    start, end, depth = record.box.start, record.parts[-1].end, record.box.depth
    return sum(
        any(
            s.box
            and start <= s.start
            and s.end <= end
            and s.box.depth >= depth
            and (s.end > s.start or _is_in(s.box, record))
            for s in locations
        )
        for locations in example.values()
    )


def _is_in(box: IndexedElement, record: Record) -> bool:
    return any(part in record.parts for part in box.lineage(most=box.depth - record.box.depth + 1))


def _match(group: Group, sighted: list[Sighted]) -> dict[int, tuple[Record, int]]:
    """For each example, the record that holds most of it. No record serves two."""
    matched: dict[int, tuple[Record, int]] = {}
    for at, example in enumerate(sighted):
        starts = sorted(location.start for locations in example.values() for location in locations)
        used = {record for record, _ in matched.values()}
        near = [r for r in group.records if starts and r.box.start <= starts[-1] and r not in used]
        counts = {record: _covered(record, example) for record in near[:3000]}
        if counts and max(counts.values()):
            record = max(counts, key=counts.__getitem__)
            matched[at] = record, counts[record]
    return matched


def _from_embedded(leaves: dict[str, Field], index: PageIndex, rows: list[Values]) -> Spec | None:
    """The records are only in the page's JSON: an array, and a key in it for each field."""
    _locator, paths = index.locator, dict[str, list[Rule]]()
    arrays = [s.rule for s in index.embedded if s.rule and s.origin in ("json", "jsonld")]
    for name, field in leaves.items():
        value = next((row[name] for row in rows if row.get(name) not in (None, "", [])), None)
        if value is not None and not field.many and field.type != "object":
            case = Case(index, replace(field, many=True), [value])
            paths[name] = [
                rule for rule in arrays if (case.error(rule) or 0) < 9 and case.run(rule).value
            ]
    best: Spec | None = None
    for rule in (rule for found in paths.values() for rule in found[:3]):
        steps = (rule.path or "").split(".")
        for size in range(len(steps) - 1, 0, -1):
            lead = ".".join(steps[:size]) + "."
            fields = {
                name: Rule(path=inside[0].removeprefix(lead))
                for name, found in paths.items()
                if (inside := [r.path for r in found if r.path and r.path.startswith(lead)])
            }
            source: Any = rule.source
            if best is None or len(fields) > len(best.fields):
                best = Spec(fields, rule.selector, source, lead[:-1])
    return best
