"""Runs a spec on a page."""

from typing import Any

from price_parser import Price

from tamis.extract.spec import Rule, Spec
from tamis.page.document import Page
from tamis.page.text import visible_text


def run_rule(page: Page, rule: Rule) -> tuple[Any, dict[str, Any]]:
    """The value and its provenance."""
    found = page.tree.select(rule.selector)
    raw = None
    if found:
        attribute = rule.extract.partition(":")[2]
        raw = (found[0].attr(attribute) if attribute else visible_text(found[0])) or None
    value: Any = raw
    if raw and "toNumber" in rule.transform:
        value = Price.fromstring(raw).amount_float
    if raw and "absoluteUrl" in rule.transform:
        value = page.absolute(raw)
    return value, {"selector": rule.selector, "raw": raw, "found": len(found)}


def run_spec(page: Page, spec: Spec) -> tuple[dict[str, Any], dict[str, Any]]:
    results = {name: run_rule(page, rule) for name, rule in spec.fields.items()}
    return {n: r[0] for n, r in results.items()}, {n: r[1] for n, r in results.items()}
