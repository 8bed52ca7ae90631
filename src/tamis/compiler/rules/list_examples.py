"""From a record or two of a list, to the rules for all of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import Any

from tamis.compiler.candidates.generate import sample_of
from tamis.compiler.candidates.typed import comparable, typed_value
from tamis.compiler.features.query import FieldQuery, query_of
from tamis.compiler.index.elements import IndexedElement
from tamis.compiler.index.followers import Record
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import Group, group_around, group_at, main_groups
from tamis.compiler.rules.cuts import typed, with_fallback
from tamis.compiler.rules.examples import Prior, learn, serves
from tamis.compiler.rules.matching import ExpectedValue
from tamis.compiler.rules.options import unit_in
from tamis.compiler.rules.pointed import is_pointed
from tamis.compiler.rules.selectors import selectors
from tamis.compiler.rules.verify import Case, Proposal, choose
from tamis.compiler.rules.write import rule_for
from tamis.compiler.scoring.decision import decide
from tamis.compiler.scoring.scorer import Ranker, Scorer
from tamis.compiler.scoring.shortlist import fills_gaps
from tamis.extract.locate import unit_of
from tamis.extract.run import run_rule
from tamis.extract.schema import Field, Schema
from tamis.extract.spec import Rule, Spec

Values = dict[str, Any]  # by the names of `Schema.leaves`
Sighted = dict[str, list[Location]]
_MOST_EXAMPLES, _MOST_POINTED = 6, 40
_LIKELY = 0.4


@dataclass(frozen=True)
class Placed:
    scorer: Scorer
    group: Group
    examples: list[tuple[Record, Values]]
    is_new: bool = False

    @cached_property
    def examples_first(self) -> Group:
        """The scorer reads only a sample of the records, and always the first few."""
        shown = [record for record, _ in self.examples]
        return replace(self.group, records=list(dict.fromkeys([*shown, *self.group.records])))

    @property
    def ranker(self) -> Ranker | None:
        return self.scorer.for_list([self.examples_first])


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
    pages: Sequence[tuple[Scorer, list[Values]]],
    within: IndexedElement | None = None,
    roots: Sequence[str] = (),
    *,
    new: int = 0,
    keeps_root: bool = False,
) -> Spec | None:
    """Examples of only some fields lean to the `roots` in use, or to a fuller page's.

    The first `new` pages may correct the rest. With `keeps_root`, no other records will do.
    """
    found: dict[int, Placed] = {}
    for at in sorted(range(len(pages)), key=lambda at: -max(map(len, pages[at][1]), default=0)):
        scorer, rows = pages[at]
        is_partial = max(map(len, rows), default=0) < len(leaves)
        known = [*(one.group.selector for one in found.values()), *(roots if is_partial else ())]
        if keeps_root:
            one = _place_in(scorer, leaves, rows, roots)
        elif one := _place(scorer, leaves, rows, within, known):
            one = _widened(one, leaves, rows, roots) if any(map(is_pointed, rows)) else one
        if one:
            found[at] = replace(one, is_new=at < new)
    placed = [found[at] for at in sorted(found)]
    if keeps_root and not any(one.is_new for one in placed):
        return None
    if not placed:
        return (
            _from_embedded(leaves, pages[0][0].index, pages[0][1]) if pages and not within else None
        )
    selector = max(
        placed, key=lambda p: sum(_holds(p.group.selector, o) for o in placed)
    ).group.selector
    placed = [one for one in placed if _holds(selector, one)]
    rules = {name: _learn_column(name, field, placed) for name, field in leaves.items()}
    learnt = {name: rule for name, rule in rules.items() if rule}
    learnt = {name: _completed(name, leaves, learnt, placed[0]) for name in learnt}
    return Spec(learnt, selector) if learnt else None


def _learn_column(name: str, field: Field, placed: list[Placed]) -> Rule | None:
    shown = [(p, record, row[name]) for p in placed for record, row in p.examples if name in row]
    if field.type == "object":
        each = (learn_rows(field, [(p.scorer, rows)], r.box) for p, r, rows in shown if rows)
        return next(filter(None, each), None)
    query, first = query_of(name, field), placed[0]
    cases = [(Prior(query, p.ranker), Case(p.scorer.index, field, v, r)) for p, r, v in shown]
    records, column = sample_of(first.examples_first), _likeliest_column(first, query, name)
    samples = [
        Case(first.scorer.index, field, text, record, is_exact=column is not None)
        for record, text in zip(records, column or [None] * len(records), strict=True)
    ]
    samples = samples if len(samples) > 1 else []
    rule = learn(cases, samples)
    fresh = sum(p.is_new for p, _, _ in shown)
    if rule and rule.fallbacks and 0 < fresh < len(cases):
        own = learn(cases[:fresh], samples)
        if own and _is_another_column(own, rule, [case for _, case in cases], fresh):
            return own
    return rule or _from_above(first.group, [c for _, c in cases])


def _is_another_column(own: Rule, joint: Rule, cases: list[Case], fresh: int) -> bool:
    """Whether the new examples' rule contradicts the old ones, and no one rule serves both."""
    is_shared = all(serves(replace(joint, fallbacks=()), case) for case in cases)
    return not is_shared and any(c.wanted and c.error(own) == math.inf for c in cases[fresh:])


def _likeliest_column(placed: Placed, query: FieldQuery, name: str) -> list[Any] | None:
    """Of the columns that have the examples' values, the one that the scorer likes best."""
    ranker, index, field = placed.ranker, placed.scorer.index, query.field
    if ranker is None or field.many:
        return None
    logits, examples = ranker.rank(query).logits, list(enumerate(placed.examples[:4]))
    cases = [(at, Case(index, field, row[name]).wanted) for at, (_, row) in examples if name in row]
    rated = []
    for column, logit in zip(ranker.candidates, logits.tolist(), strict=True):
        if column.group is placed.examples_first and any(wanted for _, wanted in cases):
            read = [one and typed_value(index.locator, one, field) for one in column.values]
            if all(w[0].distance(read[at]) in (0, 0.3) if w else not read[at] for at, w in cases):
                if unit_in(column.first.location):
                    return None  # `3 beds` is known by its word, and a column only by its place
                # What the user saw is printed, and is no more of the record than it has to be.
                pieces = fmean(v.location.end - v.location.start for v in column.given)
                plainness = 4 * (column.first.location.origin == "text") - 3 * min(pieces, 3)
                rated.append((0.7 * logit + plainness + 4 * len(column.given) / len(read), read))
    return max(rated, key=lambda one: one[0])[1] if rated else None


def _from_above(group: Group, cases: list[Case]) -> Rule | None:
    """A value that several records share may stand once, in the heading of their section."""
    case = next((one for one in cases if one.wanted and not one.field.many), None)
    if case is None or case.record is None:
        return None
    inside = {at for record in group.records for at in range(record.box.start, record.end)}
    before = [
        s for s in case.index.texts if s.end <= case.record.box.start and s.start not in inside
    ]
    found = case.wanted[0].occurrences(before, [key_of(one.text) for one in before])
    proposals = [
        Proposal(cost + cuts[0][0], Rule(selector, above=True, extract=one.extract, **cuts[0][1]))
        for one, cuts in found[-2:]
        if one.box and not one.rule
        for cost, selector in selectors(one.box, None, lambda name: 0)
        if ":nth-" not in selector
    ]
    return choose(proposals, cases)


def _completed(name: str, leaves: dict[str, Field], rules: dict[str, Rule], placed: Placed) -> Rule:
    """Records unlike the examples, such as those on sale, may have the value in another place."""
    rule, field, ranker = rules[name], leaves[name], placed.ranker
    is_denied = any(name in row and row[name] is None for _, row in placed.examples)
    if ranker is None or unit_of(rule) or field.many or is_denied:
        return rule
    columns = {n: _column(placed, one, leaves[n]) for n, one in rules.items() if not leaves[n].many}
    given, query = columns.pop(name), query_of(name, field)
    options = decide(placed.scorer, ranker, {name: query}).options[name] if None in given else []
    least = max([_LIKELY, *(one.confidence for one in options if list(one.key) == given)])
    for option in (o for o in options if o.confidence > least and fills_gaps(given, o.key)):
        new = [at for at, value in enumerate(option.key) if value != given[at]]
        is_anothers = any(one[at] == option.key[at] for one in columns.values() for at in new)
        if not is_anothers and (more := rule_for(ranker, query, option.candidate)):
            return with_fallback(rule, typed(more, field, rule.language))
    return rule


def _column(placed: Placed, rule: Rule, field: Field) -> list[Any]:
    """What the rule gives for the records that the scorer reads, in the form of an option's key."""
    locator, records = placed.scorer.index.locator, sample_of(placed.examples_first)
    values = (run_rule(locator, record.box.element, rule, field).value for record in records)
    return [comparable(value) for value in values]


def learn_rows(
    field: Field, pages: Sequence[tuple[Scorer, Any]], within: IndexedElement | None = None
) -> Rule | None:
    """For an array of objects."""
    flat = [
        (scorer, [flatten(row, field.children) for row in rows]) for scorer, rows in pages if rows
    ]
    spec = learn_list(Schema(field.children).leaves, flat, within)
    return spec.records if spec else None


def _holds(selector: str, placed: Placed) -> bool:
    return all(record.box.element.matches(selector) for record, _ in placed.examples)


def _place(
    scorer: Scorer,
    leaves: dict[str, Field],
    rows: list[Values],
    within: IndexedElement | None,
    roots: list[str],
) -> Placed | None:
    index, rows = scorer.index, _used(rows)
    sighted = [_sight(index, leaves, row) for row in rows]
    pointed = [one for one, row in zip(sighted, rows, strict=True) if is_pointed(row)]
    seeds: dict[IndexedElement, None] = {}
    for example in sighted[:3]:
        for locations in sorted(example.values(), key=len)[:2]:
            for location in locations[:4]:
                assert location.box
                seeds |= dict.fromkeys(_around(location.box, example, within))
    main = [] if within else main_groups(index)
    around = filter(None, (group_around(index, seed) for seed in list(seeds)[:40]))
    rated = []
    known = list(filter(None, (group_at(index, root) for root in dict.fromkeys(roots))))
    for group in (*known, *main, *around):
        matched, first = _match(group, sighted, rows), group.records[0]
        covered = sum(count for _, count in matched.values())
        worth = 10 * covered + 2 * group.likeness * math.log(len(group.records) + 0.1)
        worth -= 3 * bool(first.box.chrome) + 1.5 * bool(first.followers) + 0.01 * first.box.depth
        worth += 2 * (group in main[:1]) + (group in main) + 9 * (group in known)
        nested = sum(b.end <= a.end for a, b in pairwise(group.records[:60]))
        worth -= 8 * nested / len(group.records[:60])
        if covered:
            worth -= 6 * (1 - _share_with_twins(group, pointed))
            rated.append((worth, covered, Placed(scorer, group, _examples(matched, rows))))
    # A section's heading may hold one of the values, but its rows are still the records.
    rows_first = [
        (worth, placed)
        for worth, covered, placed in rated
        if not any(
            3 * count >= 2 * covered
            and _is_rows_of(other, placed, sighted[0])
            and _share_with_twins(other.group, pointed) > 0.7
            for _, count, other in rated
        )
    ]
    return max(rows_first, key=lambda one: one[0])[1] if rows_first else None


def _used(rows: list[Values]) -> list[Values]:
    return rows[: _MOST_POINTED if any(map(is_pointed, rows)) else _MOST_EXAMPLES]


def _place_in(
    scorer: Scorer, leaves: dict[str, Field], rows: list[Values], roots: Sequence[str]
) -> Placed | None:
    """In the records of the first root that has any of the examples."""
    index, rows = scorer.index, _used(rows)
    sighted = [_sight(index, leaves, row) for row in rows]
    for group in filter(None, (group_at(index, root) for root in roots)):
        if matched := _match(group, sighted, rows):
            return Placed(scorer, group, _examples(matched, rows))
    return None


def _widened(
    placed: Placed, leaves: dict[str, Field], rows: list[Values], roots: Sequence[str]
) -> Placed:
    """With more kinds of record: those pointed at, and those in use that stand among these."""
    scorer, index = placed.scorer, placed.scorer.index

    def joined(other: Group) -> Placed:
        boxes = {record.box for record in (*placed.group.records, *other.records)}
        is_nested = any(not boxes.isdisjoint(box.lineage()[1:]) for box in boxes)
        if is_nested or len(boxes) == len(placed.group.records):
            return placed
        both = f"{placed.group.selector}, {other.selector}"
        selector = other.selector if len(boxes) == len(other.records) else both
        return _place_in(scorer, leaves, rows, [selector]) or placed

    for group in filter(None, (group_at(index, root) for root in roots)):
        if {r.box.parent for r in group.records} & {r.box.parent for r in placed.group.records}:
            placed = joined(group)
    for row in _used(rows):
        is_outside = not _match(placed.group, [_sight(index, leaves, row)], [row])
        if is_outside and is_pointed(row) and (other := _place(scorer, leaves, [row], None, [])):
            placed = joined(other.group)
    return placed


def _share_with_twins(group: Group, pointed: list[Sighted]) -> float:
    """The share of the records that have an element like one that was pointed at."""
    boxes = (one.box for example in pointed for found in example.values() for one in found)
    kinds = {(box.signature, box.depth) for box in boxes if box}
    if not kinds:
        return 1
    return fmean(
        any((b.signature, b.depth) in kinds for part in record.parts for b in part.inside())
        for record in group.records[:60]
    )


def _is_rows_of(inner: Placed, outer: Placed, example: Sighted) -> bool:
    """Whether the other's records each hold several of the one's, under all that they add."""
    row, section = inner.examples[0][0], outer.examples[0][0]
    holders = {part for record in outer.group.records for part in record.parts}
    is_more = len(inner.group.records) > 1.5 * len(outer.group.records)
    above = sum(any(section.box.start <= s.start < row.end for s in at) for at in example.values())
    is_row = above >= _covered(section, example) and row.end - row.box.start > 1
    return is_more and is_row and all(holders & {*r.box.lineage()[1:]} for r in inner.group.sample)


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
    start, end, depth = record.box.start, record.end, record.box.depth
    return sum(
        any(
            s.box
            and start <= s.start
            and s.end <= end
            and (s.box.depth >= depth or s.start >= record.parts[-1].end)
            and (s.end > s.start or _is_in(s.box, record))
            for s in locations
        )
        for locations in example.values()
    )


def _is_in(box: IndexedElement, record: Record) -> bool:
    return any(part in record.parts for part in box.lineage(most=box.depth - record.box.depth + 1))


def _match(
    group: Group, sighted: list[Sighted], rows: list[Values]
) -> dict[int, tuple[Record, int]]:
    """For each example, the record that holds most of it. No record serves two of one field."""
    matched: dict[int, tuple[Record, int]] = {}
    for at, example in enumerate(sighted):
        starts = sorted(location.start for locations in example.values() for location in locations)
        used = {record for n, (record, _) in matched.items() if rows[n].keys() & rows[at].keys()}
        near = [r for r in group.records if starts and r.box.start <= starts[-1] and r not in used]
        counts = {record: _covered(record, example) for record in near[:3000]}
        if counts and max(counts.values()):
            record = max(counts, key=counts.__getitem__)
            matched[at] = record, counts[record]
    return matched


def _examples(
    matched: dict[int, tuple[Record, int]], rows: list[Values]
) -> list[tuple[Record, Values]]:
    merged: dict[Record, Values] = {}
    for at, (record, _) in matched.items():
        merged[record] = merged.get(record, {}) | rows[at]
    return list(merged.items())


def _from_embedded(leaves: dict[str, Field], index: PageIndex, rows: list[Values]) -> Spec | None:
    """The records are only in the page's JSON: an array, and a key in it for each field."""
    paths = dict[str, list[Rule]]()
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
