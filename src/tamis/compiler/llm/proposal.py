"""Reads a model's answer, and keeps only what verifies on the page."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from tamis.compiler.features.query import query_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import main_groups
from tamis.compiler.rules.cuts import is_positional, typed
from tamis.compiler.rules.examples import Prior, proposals_for, serves
from tamis.compiler.rules.list_examples import flatten, learn_list, learn_rows
from tamis.compiler.rules.options import Record
from tamis.compiler.rules.verify import Case, Proposal, choose
from tamis.compiler.scoring.scorer import Scorer
from tamis.contract.errors import InvalidRequest
from tamis.extract.run import run_alone
from tamis.extract.schema import Field, Schema
from tamis.extract.spec import Rule, Spec, fault_of, load_spec
from tamis.extract.transforms import TRANSFORMS
from tamis.extract.wording import FREE

_UNSAID: Any = ...
_RULE_KEYS = ("selector", "label", "extract", "after", "before", "split")
_MOST_STARTS = 50
_NEED_DIGITS = {("price",), ("date",), ("phone",), ("isbn",), ("gtin",)}


@dataclass
class Checked:
    spec: Spec | None = None
    faults: dict[str, str] = field(default_factory=dict)  # what really happened, for the model


def json_in(text: str) -> Any:
    """The first JSON object or array, whatever prose or fences stand around it."""
    text = text.rpartition("</think>")[2]
    starts = [at for at, letter in enumerate(text) if letter in "{["][:_MOST_STARTS]
    for start in starts:
        try:
            found = json.JSONDecoder(strict=False).raw_decode(text, start)[0]
        except (ValueError, RecursionError):
            continue
        if found and (isinstance(found, dict) or isinstance(found[0], dict)):
            return found
    return None


def claims_in(answer: Any, schema: Schema) -> dict[str, tuple[Rule | None, Any]]:
    """For each field that the answer speaks of, its rule and the value claimed for that."""
    answer = answer[0] if isinstance(answer, list) and answer else answer
    if not isinstance(answer, dict):
        return {}
    entries = answer["fields"] if isinstance(answer.get("fields"), dict) else answer
    stated: Any = next(
        (answer[k] for k in ("values", "data", "records", "expected") if answer.get(k)), {}
    )
    stated = stated[0] if isinstance(stated, list) else stated
    values = flatten(stated, schema.fields) if isinstance(stated, dict) else {}
    claims = {}
    for name in schema.leaves:
        entry = entries.get(name, _UNSAID)
        if isinstance(entry, dict):
            said = (entry[key] for key in ("value", "expected", "example") if key in entry)
            claims[name] = _rule_in(entry), next(said, values.get(name, _UNSAID))
        elif (value := values.get(name, entry)) is not _UNSAID:
            claims[name] = None, value
    return claims


def _rule_in(entry: dict[str, Any]) -> Rule | None:
    written: dict[str, Any] = {key: entry[key] for key in _RULE_KEYS if entry.get(key)}
    names = entry.get("transform")
    names = names if isinstance(names, list) else [names]
    written["transform"] = [name for name in names if isinstance(name, str) and name in TRANSFORMS]
    try:
        rule = load_spec({"fields": {"it": written}}).fields["it"]
    except InvalidRequest:
        return None
    return rule if (rule.selector or rule.label) and not fault_of(rule) else None


def check(scorer: Scorer, schema: Schema, wanted: list[str], text: str) -> Checked:
    """The rules have no confidence: how often a model is right depends on the model."""
    answer, index = json_in(text), scorer.index
    claims = {name: claim for name, claim in claims_in(answer, schema).items() if name in wanted}
    if not claims:
        return Checked(None, {"answer": "this was not a JSON object with the fields that I named"})
    root = answer.get("root") if isinstance(answer, dict) else None
    root = root if isinstance(root, str) and root and not fault_of(Rule(root)) else None
    records: list[Record | None] = [None]
    if schema.is_list:
        values = {n: v for n, (_, v) in claims.items() if v not in (_UNSAID, None)}
        learnt = learn_list(schema.leaves, [(scorer, [values])]) if values else None
        if learnt and not learnt.source and learnt.fields.keys() == values.keys() >= claims.keys():
            return Checked(learnt)
        root = learnt.root if learnt and not learnt.source else root
        boxes = index.elements.boxes
        records = (
            [Record(boxes[e]) for e in index.locator.tree.select(root) if e in boxes]
            if root
            else []
        )
        if not records:
            return Checked(
                None, {"root": "it matched no element, and the values are not on the page"}
            )
    checked, rules = Checked(), {}
    for name, (rule, value) in claims.items():
        if rule and root and not schema.is_list and rule.selector:
            rule = (
                replace(rule, selector=f":is({root}) :is({rule.selector})")
                if len(index.locator.tree.select(rule.selector)) > 1
                else rule
            )
        outcome = _verify(scorer, name, schema.leaves[name], rule, value, records)
        if isinstance(outcome, Rule):
            rules[name] = outcome
        elif outcome:
            checked.faults[name] = outcome
    checked.spec = Spec(rules, root if schema.is_list else None) if rules else None
    return checked


def _verify(
    scorer: Scorer,
    name: str,
    wanted: Field,
    rule: Rule | None,
    value: Any,
    records: list[Record | None],
) -> Rule | str | None:
    """A rule; or what is wrong; or None, if the model says that the page lacks the field."""
    if value in (None, "", []):
        return None
    if wanted.type == "object":
        rows = [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []
        return learn_rows(wanted, [(scorer, rows)]) or "those values are not on the page"
    index, query, rule = scorer.index, query_of(name, wanted), rule and typed(rule, wanted)
    got = Case(index, wanted, None, records[0]).run(rule).value if rule else None
    value = got if value is _UNSAID else value
    cases = [Case(index, wanted, value, record) for record in records[:3]]
    if not cases[0].wanted:
        return "its selector gave no value of the type asked"
    said = cases[0].wanted[0].text
    needs_digits = query.concept and query.concept.phrases[0] in _NEED_DIGITS
    if needs_digits and not any(map(str.isdigit, said)) and said.lower() not in FREE:
        return f"{said[:80]!r} is not a {name}"
    prior = Prior(
        query, scorer.for_list(main_groups(index)) if records[0] else scorer.for_record(wanted.many)
    )
    for case in cases:
        # What the model was not shown, it cannot have copied.
        options = [o for o in proposals_for(prior, case) if not o.rule.hidden and not o.rule.source]
        if rule and serves(rule, case):
            options.append(Proposal(4.0 if is_positional(rule) else 0.9, rule))
        samples = [Case(index, wanted, None, record) for record in records[:12] if record]
        if chosen := choose(options, [case], samples[1:] and samples):
            return chosen
    happened = (
        f"its selector gave {str(got)[:120]!r}" if got is not None else "its selector gave nothing"
    )
    return f"{happened}, and the value {str(value)[:120]!r} is not on the page"


def _read(index: PageIndex, said: str | float, wanted: Field) -> Any:
    rule = Rule(
        path="text", language=(index.locator.language if isinstance(said, str) else "en") or None
    )
    return run_alone(index.locator, {"text": str(said)}, rule, replace(wanted, many=False)).value


def conformed(index: PageIndex, fields: tuple[Field, ...], said: Any) -> dict[str, Any]:
    """A model's own reading, made to fit the schema. Nothing else about it is checked."""
    said = said if isinstance(said, dict) else {}
    said = said["fields"] if isinstance(said.get("fields"), dict) else said
    data = {}
    for wanted in fields:
        value = said.get(wanted.name)
        if isinstance(value, dict) and (wanted.type != "object" or wanted.many):
            value = value.get("value")
        members = value if isinstance(value, list) else [value]
        if wanted.type == "object":
            read = [conformed(index, wanted.children, m) for m in members if isinstance(m, dict)]
        else:
            scalars = [m for m in members if isinstance(m, str | int | float)]
            read = [_read(index, member, wanted) for member in scalars]
        read = [member for member in read if member is not None]
        data[wanted.name] = (read if wanted.many else read[0]) if read else None
    return data
