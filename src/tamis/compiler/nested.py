"""The structure proposer for an array of objects inside a record, such as a product's reviews."""

import math
from dataclasses import replace

from tamis.compiler.index.elements import HEADINGS
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import main_groups
from tamis.compiler.lists import assign, spec_for
from tamis.compiler.meaning import Meaning, meaning_of
from tamis.compiler.structure import typed
from tamis.compiler.table import Table
from tamis.extract.schema import Field, Schema
from tamis.extract.spec import Rule

_PAIR_NAMES = ("name", "key", "label", "attribute", "property", "term")


def guess_rows(index: PageIndex, meaning: Meaning) -> Rule | None:
    leaves = Schema(meaning.field.children).leaves
    rules = [_from_page(index, meaning, leaves), from_data(index, leaves, meaning)]
    rule = max(filter(None, rules), key=lambda rule: len(rule.fields), default=None)
    if rule is None:
        return None
    return replace(rule, confidence=min(inner.confidence or 0 for inner in rule.fields.values()))


def from_data(
    index: PageIndex, leaves: dict[str, Field], meaning: Meaning | None = None
) -> Rule | None:
    """An array in embedded data whose keys are the fields; if it has a `meaning`, one so named."""
    arrays: dict[Rule, list[str]] = {}
    for location in index.embedded:
        if location.rule and location.origin in ("json", "jsonld"):
            steps = (location.rule.path or "").split(".")
            for size in range(max(len(steps) - 3, location.origin == "jsonld"), len(steps)):
                array = replace(location.rule, path=".".join(steps[:size]) or "*")
                arrays.setdefault(array, []).append(".".join(steps[size:]))
    best: tuple[float, Rule] | None = None
    for array, keys in arrays.items():
        if meaning and meaning.of_name((array.path or "").rpartition(".")[2]) < 0.8:
            continue
        fields = {n: rule for n, field in leaves.items() if (rule := _by_key(n, field, keys))}
        if not leaves:
            fields = {key: Rule(path=key, confidence=0.9) for key in keys if "." not in key}
        if 2 * len(fields) > len(leaves):
            count = len(index.locator.records(None, array))
            worth = len(fields) + math.log(count + 1) - 0.1 * str(fields.values()).count(".")
            if count > (meaning is None) and (best is None or worth > best[0]):
                best = worth, replace(array, fields=fields)
    return best[1] if best else None


def _by_key(name: str, field: Field, keys: list[str]) -> Rule | None:
    meaning = meaning_of(name, field)
    rated = {key: meaning.of_name(key.rpartition(".")[2]) - 0.1 * key.count(".") for key in keys}
    best = max(rated, key=rated.__getitem__)
    is_named = field.type != "object" and rated[best] > 0.45
    return replace(typed(Rule(path=best), field), confidence=0.9) if is_named else None


def _from_page(index: PageIndex, meaning: Meaning, leaves: dict[str, Field]) -> Rule | None:
    best: tuple[float, Rule] | None = None
    for group in main_groups(index, 8):
        table = Table(index, group)
        named = _naming(table, meaning)
        choices = assign(table, leaves)
        fields = spec_for(table, choices, leaves).fields or _as_pairs(table, leaves)
        if len(fields) < len(leaves):
            fields = _as_pairs(table, leaves) or fields
        specific = [name for name in fields if not meaning_of(name, leaves[name]).is_generic]
        is_plain = (
            len(fields) == len(leaves) and len(specific) > 1 and not group.records[0].box.chrome
        )
        worth = 3 * named + len(fields)
        if fields and (named > 0.4 or is_plain) and (best is None or worth > best[0]):
            best = worth, Rule(group.selector, fields=fields)
    return best[1] if best else None


def _naming(table: Table, meaning: Meaning) -> float:
    """How well the records' classes, or the heading over them, name the field."""
    box = table.group.records[0].box
    names = [meaning.of_name(name) for above in box.lineage(most=4) for name in above.names]
    ahead = table.index.elements.text_nodes[max(box.start - 6, 0) : box.start]
    heads = [meaning.of_label(a.text) for a in ahead if a.box.tag in (*HEADINGS, "caption")]
    return max([0, *names, *heads[-1:]])


def _as_pairs(table: Table, leaves: dict[str, Field]) -> dict[str, Rule]:
    """A table of specifications, asked for as names and values."""
    record, names = table.group.records[0], list(leaves)
    key = next((name for name in names if name.lower() in _PAIR_NAMES), None)
    if len(names) != 2 or key is None or "value" not in map(str.lower, names):
        return {}
    value = next(name for name in names if name != key)
    if record.followers:
        return {key: Rule(":scope", confidence=0.9), value: Rule(sibling=1, confidence=0.9)}
    cells = (Rule(f":scope > :nth-child({n})", confidence=0.9) for n in (1, 2))
    return dict(zip((key, value), cells, strict=True)) if len(record.box.children) == 2 else {}
