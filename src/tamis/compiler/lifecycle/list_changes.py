"""What new rules for a list would do to the columns that it has."""

from collections import Counter
from typing import Any

from tamis.extract.locate import Locator
from tamis.extract.run import run_spec
from tamis.extract.schema import Schema
from tamis.extract.spec import Spec

_EXAMPLES = 3


def column_of(locator: Locator, spec: Spec, schema: Schema, name: str) -> list[Any]:
    """The field's values on this page, less the nulls."""
    found = (row.found.get(name) for row in run_spec(locator, spec, schema))
    return [one.value for one in found if one and one.value is not None]


def loses_values(locator: Locator, old: Spec, new: Spec, schema: Schema, name: str) -> bool:
    before, after = (Counter(map(str, column_of(locator, s, schema, name))) for s in (old, new))
    return bool(before - after)


def examples_of(locator: Locator, spec: Spec, schema: Schema, names: set[str]) -> list[Any]:
    """A few values of these fields as the rules give them now, to learn them in other records."""
    rows = (
        {n: f.value for n, f in row.found.items() if n in names and f.value is not None}
        for row in run_spec(locator, spec, schema)
    )
    return [row for row in rows if row][:_EXAMPLES]
