"""The rules that reach a spot, cheapest first. Meaning is cheap; position is dear."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from turbohtml import Element

from tamis.compiler.outline import Box
from tamis.compiler.selectors import POSITION, Affinity, compounds, selectors, tag_of
from tamis.compiler.spot import Spot
from tamis.compiler.survey import Survey
from tamis.extract.labels import cells_labelled
from tamis.extract.locate import Scope
from tamis.extract.run import cut
from tamis.extract.spec import Rule

Costed = tuple[float, Rule]
_SOURCE_COSTS = {"jsonld": 0.5, "meta": 1.3, "json": 1.6, "script": 2.4, "url": 2.2}
GUESSWORK = 4.5  # the cost of a label that may just be some other value
_KEPT = 5
_TRIED = 30
_COUNT = re.compile(r"\d[\d.,]*(?: \d{3})*\+? ?([^\W\d]+)(?: [^\W\d]+)?\.?")
SHIFTING = 3.0  # the cost of a place among facts that come and go


@dataclass(frozen=True, slots=True)
class Record:
    """One record of a list: an element, and any siblings after it that belong to it."""

    box: Box
    followers: tuple[Box, ...] = ()

    @property
    def parts(self) -> tuple[Box, ...]:
        return self.box, *self.followers

    def part_with(self, box: Box) -> tuple[int, Box]:
        lineage = box.lineage()
        return next(((n, p) for n, p in enumerate(self.parts) if p in lineage), (0, self.box))


def scope_of(survey: Survey, record: Record | None) -> Scope:
    return record.box.element if record else survey.locator.tree


def rules_for(
    survey: Survey, spot: Spot, affinity: Affinity, record: Record | None = None
) -> list[Costed]:
    if spot.box is None:
        assert spot.rule
        cost = _SOURCE_COSTS.get(spot.origin, 2.0) + 0.5 * spot.rank
        return [(cost + 0.05 * (spot.rule.path or "").count(".") + (spot.count > 1), spot.rule)]
    sibling, top = record.part_with(spot.box) if record else (0, None)
    found = list(_by_label(survey, spot, affinity, top))
    if spot.rule is None:
        by_place = [
            *_by_column(survey, spot, affinity, top),
            *_by_selector(survey, spot, affinity, top),
        ]
        found += [(c, replace(r, after=spot.after, before=spot.before)) for c, r in by_place]
    if sibling:
        found = [(cost, replace(rule, sibling=sibling)) for cost, rule in found]
    return sorted(found, key=lambda costed: costed[0])


def with_unit(
    survey: Survey, spot: Spot, rules: list[Costed], unit: str, record: Record | None
) -> list[Costed]:
    """Among like elements, `2 baths` is known by its word, and not by its place."""
    assert spot.box
    scope, worded, plain = scope_of(survey, record), list[Costed](), list[Costed]()
    for cost, rule in rules:
        if rule.label or rule.column or rule.extract != "text":
            plain.append((cost, rule))
            continue
        is_placed = any(mark in (rule.selector or "") for mark in (":nth-", " + "))
        is_crowded = survey.locator.matches(scope, rule, False)[1] > 1
        plain.append((cost + SHIFTING * (is_placed or is_crowded), rule))
        if is_crowded and not is_placed:
            way = replace(rule, label=unit, extract="withLabel", index=0)
            matches, count = survey.locator.matches(scope, way, False)
            if count == 1 and matches[0].element in [b.element for b in spot.box.wrappers()]:
                position = POSITION / 2 if record else POSITION
                worded.append((cost - (position + 0.6) * bool(rule.index), way))
    return worded + plain if worded else rules


def unit_in(spot: Spot) -> str | None:
    count = _COUNT.fullmatch(spot.text) if spot.box and spot.origin == "text" else None
    return count[1] if count else None


def _by_selector(
    survey: Survey, spot: Spot, affinity: Affinity, top: Box | None
) -> Iterator[Costed]:
    assert spot.box
    boxes = [spot.anchor or spot.box]
    if spot.extract == "text":
        boxes = spot.box.wrappers(top.parent if top else None) or boxes
    position = POSITION / 2 if top else POSITION
    options = [
        (cost + 0.1 * n, selector, box)
        for n, box in enumerate(boxes)
        for cost, selector in selectors(box, top, affinity, position)
    ]
    if spot.name.startswith("data-") and spot.name.replace("-", "").isalnum():
        options.append((1.4 - affinity(spot.name), f"[{spot.name}]", spot.box))
    hidden = spot.box.hider is not None and spot.origin == "text"
    extra = 1.2 * hidden + (
        0.0
        if spot.extract in ("text", "node:0")
        else 1.0
        if spot.extract.startswith("node")
        else 0.4
    )
    kept = 0
    for cost, selector, box in sorted(options, key=lambda option: option[0])[:_TRIED]:
        rule = Rule(selector, hidden=hidden, extract=spot.extract)
        found = _select(survey, top.element if top else survey.locator.tree, rule)
        if box.element not in found[:4]:
            continue
        index = found.index(box.element)
        crowd = 0.0 if len(found) == 1 else 0.5 if len(found) < 4 else 0.9
        yield cost + extra + crowd + (position + 0.6) * bool(index), replace(rule, index=index)
        kept += not index
        if kept == _KEPT:
            return


def _select(survey: Survey, scope: Scope, rule: Rule) -> list[Element]:
    key = scope, rule.selector, rule.hidden or rule.extract.startswith("attr:")
    if key not in survey.selections:
        survey.selections[key] = survey.locator.elements(scope, rule)
    return survey.selections[key]


def _by_label(survey: Survey, spot: Spot, affinity: Affinity, top: Box | None) -> Iterator[Costed]:
    assert spot.box
    scope = top.element if top else survey.locator.tree
    marks = [
        c for box in spot.box.lineage(top, 8)[1:] for c in compounds(box, affinity, bool(top))[:1]
    ]
    withins = [selector for cost, selector in marks if cost < 2.3][:3]
    for cost, rule in _label_rules(survey, spot, affinity, top):
        # Where the label stands more than once, say which.
        ways = [(0.0, rule), *((0.5, replace(rule, within=one)) for one in withins)]
        for extra, way in [*ways, *((1.8, replace(rule, index=n)) for n in (1, 2, 3))]:
            matches, count = survey.locator.matches(scope, way, False)
            if matches and cut(matches[0].text, way) == [spot.text]:
                yield cost + extra + 0.6 * (count > 1), way
                if count == 1 or way.within or way.index:
                    break
            elif count < 2 and way is rule:
                break


def _label_rules(
    survey: Survey, spot: Spot, affinity: Affinity, top: Box | None
) -> Iterator[Costed]:
    assert spot.box
    if spot.rule and spot.rule.extract == "withLabel":
        if survey.recurs(spot.rule.label or "") or not top:
            yield 2.2, spot.rule
        return
    if spot.label and spot.label_extract:
        # A cell that is one text today may have more in it tomorrow.
        is_whole = spot.label_extract == "text" or (spot.after and spot.extract == "text")
        cost = _label_cost(survey, spot.label, survey.has_formal_label(spot), affinity, top)
        if cost is not None:
            yield (
                cost,
                Rule(label=spot.label, extract="text" if is_whole else "node", before=spot.before),
            )
        return
    for back in (1, 2, 3) if spot.origin == "text" else (1,):
        at = spot.start - back
        if at < (top.start if top else 0) or spot.after or len(survey.outline.atoms[at].text) > 40:
            return
        label = survey.outline.atoms[at].text.rstrip(" :：")
        cost = _label_cost(survey, label, survey.starting[at][0].is_label, affinity, top)
        if cost is None:
            continue
        cost += 0.7 * back
        if spot.origin == "attribute":
            yield cost, Rule(label=label, selector=tag_of(spot.box), extract=spot.extract)
        elif back == 1:
            yield cost, Rule(label=label, extract="node")
            yield cost + 0.1, Rule(label=label)
        else:
            yield cost, Rule(label=label, extract=f"node:{back - 1}")
            yield cost, Rule(label=label, extract=f"node:{back - 2}")


def _label_cost(
    survey: Survey, label: str, is_formal: bool, affinity: Affinity, top: Box | None
) -> float | None:
    """None if the text is more likely this page's own than its template's."""
    named = max(affinity(label), 0)
    if ":" in label or not any(map(str.isalpha, label)):
        return None
    if named > 0.2:
        return (0.6 if is_formal else 1.2) - named
    if label.count(" ") > 3 or any(text.startswith(label) for text in survey.headlines):
        return None
    if top and not survey.recurs(label):
        return 2.5 if is_formal else None
    if is_formal:
        return 0.6 + 3.5 * any(map(str.isdigit, label))
    is_own = survey.locator.page.source.personal or any(map(str.isdigit, label))
    is_own |= label in survey.outline.title
    return None if is_own else 2.4 if top else GUESSWORK


def head_over(survey: Survey, box: Box, row: Box | None) -> tuple[str, Box] | None:
    """The head of the column that holds this box, and the box's cell."""
    if row is None or row.tag != "tr" or box is row:
        return None
    cell, grid = box.lineage(row)[-1], survey.locator.grid_around(row.element)
    heads, cells = (grid.heads, grid.rows.get(row.element, [])) if grid else ([], [])
    if len(heads) != len(cells) or cell.element not in cells:
        return None
    head = heads[cells.index(cell.element)]
    is_first = heads.index(head) == cells.index(cell.element)
    return (head, cell) if any(map(str.isalnum, head)) and is_first else None


def _by_column(survey: Survey, spot: Spot, affinity: Affinity, top: Box | None) -> Iterator[Costed]:
    assert spot.box
    if over := head_over(survey, spot.box, top):
        head, cell = over
        if spot.anchor:
            return
        if spot.box is cell or (spot.extract == "text" and cell in spot.box.wrappers()):
            yield 0.0, Rule(column=head, extract=spot.extract)
        else:
            for cost, selector in compounds(spot.box, affinity, True)[:2]:
                yield 0.4 * cost, Rule(selector, column=head, extract=spot.extract)


def array_rules_for(
    survey: Survey, spot: Spot, affinity: Affinity, record: Record | None = None
) -> list[Costed]:
    """Rules for an array that has this spot as a member, or as the text of all its members."""
    if spot.box is None:
        assert spot.rule
        return [(_SOURCE_COSTS.get(spot.origin, 2.0) + 0.5 * spot.rank, spot.rule)]
    sibling, top = record.part_with(spot.box) if record else (0, None)
    found: list[Costed] = []
    if spot.rule is None and spot.anchor is None:
        boxes = spot.box.wrappers(top) if spot.extract == "text" else [spot.box]
        extract = "node" if spot.extract.startswith("node") else spot.extract
        hidden = spot.box.hider is not None and spot.origin == "text"
        for box in boxes:
            costed = [c for c in selectors(box, top, affinity) if ":nth-" not in c[1][-16:]]
            found += [(c, Rule(s, extract=extract, hidden=hidden)) for c, s in costed[:10]]
    is_formal = survey.has_formal_label(spot)
    if spot.label_extract and _label_cost(survey, spot.label, is_formal, affinity, top) is not None:
        scope = top.element if top else survey.locator.tree
        cost = (
            (0.8 if is_formal or affinity(spot.label) else 3.0)
            - affinity(spot.label)
            + 0.5 * (len(cells_labelled(scope, spot.label)) > 1)
        )
        found.append((cost, Rule(label=spot.label)))
        if spot.box.tag in ("a", "li", "p"):
            found.append((cost + 0.3, Rule(label=spot.label, selector=spot.box.tag)))
    return [(cost, replace(rule, sibling=sibling)) for cost, rule in found]
