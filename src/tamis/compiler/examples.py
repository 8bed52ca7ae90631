"""Proposes rules from the values that a person gave."""

from collections.abc import Iterator
from typing import Any

from tamis.extract.run import run_rule
from tamis.extract.schema import Field, Schema
from tamis.extract.spec import Rule, Spec
from tamis.page.document import Page
from tamis.page.source import Source


def learn(schema: Schema, examples: list[tuple[Source, dict[str, Any]]]) -> Spec:
    pages = [(Page(source), data) for source, data in examples]
    rules = {}
    for field in schema.fields:
        cases = [(page, data[field.name]) for page, data in pages if field.name in data]
        for rule in _candidates(field, cases[0][0]) if cases else ():
            if all(str(run_rule(page, rule)[0]) == str(value) for page, value in cases):
                rules[field.name] = rule
                break
    return Spec.of(fields=rules)


def _candidates(field: Field, page: Page) -> Iterator[Rule]:
    transform = ["toNumber"] if field.type == "number" else []
    for element in reversed(page.tree.select("body *")):
        yield Rule.of(selector=element.css_path(), transform=transform)
