"""From a guess at one member of an array, or at its holder, to the rule for all its members."""

import math
import re
from dataclasses import replace

from turbohtml import Element

from tamis.compiler.candidate import Candidate, Reading
from tamis.compiler.index.location import Location
from tamis.compiler.index.page import PageIndex
from tamis.compiler.meaning import Meaning
from tamis.compiler.rules.examples import trust_in
from tamis.compiler.rules.options import array_rules_for
from tamis.extract.locate import Match
from tamis.extract.run import Found, run_alone
from tamis.extract.schema import Field
from tamis.extract.spec import Rule


def array_rule(index: PageIndex, meaning: Meaning, reading: Reading) -> Rule | None:
    worth: dict[Rule, float] = {}
    for candidate in reading.candidates[:4]:
        lag = 0.5 * (reading.candidates[0].score - candidate.score)
        for location in _members(index, candidate):
            for cost, rule in array_rules_for(index, location, meaning.affinity):
                after = None if rule.label else location.after or candidate.fit.after
                found = _run_split(index, meaning, replace(rule, after=after))
                if not _is_plausible(meaning, found) or not _stays_near(
                    index, candidate, location, found
                ):
                    continue
                count, is_holder = (
                    len(found.value),
                    location.origin == "text" and location.end - location.start > 1,
                )
                cost += lag - trust_in(meaning, location) + 2 * rule.extract.startswith("node")
                worth[found.rule] = (
                    0.8 * min(math.log2(count), 3) - cost - 3 * (count == 1 and is_holder)
                )
    return max(worth, key=worth.__getitem__, default=None)


def _run_split(index: PageIndex, meaning: Meaning, rule: Rule) -> Found:
    """One text may hold all the members; in embedded data it may on the next page."""
    texts = Field(meaning.field.name, many=True)
    found = run_alone(index.locator, index.locator.tree, rule, texts)
    mark = _separator(meaning, found.matches[0]) if len(found.value or ()) == 1 else None
    mark = mark or ("," if rule.source and meaning.kind in ("name", "person") else None)
    return (
        run_alone(index.locator, index.locator.tree, replace(rule, split=mark), texts)
        if mark
        else found
    )


def _is_plausible(meaning: Meaning, found: Found) -> bool:
    values = found.value or []
    typical = sum(bool(re.search(meaning.concept.members, value)) for value in values)
    if not values or typical < (0.25 if found.rule.source else 0.5) * len(values):
        return False
    # Bare `div`s are a layout, and what holds other blocks is more than one member.
    elements = [match.element for match in found.matches[:20] if match.element]
    is_layout = (
        e.matches("div:not([class]), :has(li, div div)")
        or (found.rule.selector or "").endswith(" div")
        for e in elements
    )
    if meaning.kind == "lines" and not found.rule.split and 2 * sum(is_layout) > len(elements):
        return False
    # "Step 1", "Step 2" are not the steps.
    said = sum(map(len, {value.rstrip("0123456789") for value in values}))
    are_lines = said >= 9 * len(values) and (len(values) > 1 or found.rule.source is not None)
    return are_lines or meaning.kind != "lines"


def _members(index: PageIndex, candidate: Candidate) -> list[Location]:
    """The location, and if it holds a list, that list's first item."""
    location = candidate.location
    if location.box is None or location.origin != "text":
        return [location]
    starts = range(location.start, min(location.start + 3, location.end))
    inner = [s for at in starts for s in index.starting[at] if s.end <= location.end and s.box]
    items = [s for s in inner if s.box and any(b.tag == "li" for b in s.box.wrappers())]
    return [
        location,
        *(items or [s for s in inner if s is not location and s.extract == "text"])[:2],
    ]


def _stays_near(index: PageIndex, candidate: Candidate, member: Location, found: Found) -> bool:
    """`li` is a cheap way to many values, most of them from other lists."""
    if member.box is None or candidate.location.box is None or found.rule.label:
        return True
    around, home = member.box.lineage(most=6)[-1], candidate.location
    boxes = [index.elements.boxes.get(m.element) for m in found.matches if m.element]
    own = next((b for b in boxes if b and b.start <= member.start < max(b.end, b.start + 1)), None)
    if own is None:
        return False
    kin = [above.signature for above in own.lineage(most=3)[1:]]
    return all(
        box
        and around.start <= box.start <= around.end
        and (
            home.start <= box.start < home.end
            or [b.signature for b in box.lineage(most=3)[1:]] == kin
        )
        for box in boxes
    )


def is_broken_into_lines(element: Element) -> bool:
    """By `br` alone: what has lists or headings in it is more than one array."""
    return bool(element.select_one("br") and not element.select_one("li, h2, h3, h4, div div"))


def _separator(meaning: Meaning, match: Match) -> str | None:
    has_breaks = match.element is not None and is_broken_into_lines(match.element)
    if meaning.kind in ("lines", "prose") or has_breaks:
        return "\n" if has_breaks or "\n" in match.text.strip() else None
    is_listable = meaning.kind not in ("link", "image", "money", "date")
    return next((mark for mark in (",", ";", "|", "·") if mark in match.text and is_listable), None)
