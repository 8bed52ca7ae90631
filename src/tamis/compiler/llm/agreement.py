"""Whether a value that someone states is the one that a rule gave."""

from typing import Any

from tamis.compiler.index.page import PageIndex
from tamis.compiler.rules.verify import Case
from tamis.extract.schema import Field


def agrees(index: PageIndex, field: Field, stated: Any, given: Any) -> bool:
    """Any spelling will do. Of an array, a few members may be stated."""
    claims, values = (
        [one for one in (side if isinstance(side, list) else [side]) if one not in (None, "")]
        for side in (stated, given)
    )
    if not claims or not values:
        return not claims and not values
    if field.type == "object":
        return all(any(_has(index, field, claim, value) for value in values) for claim in claims)
    expected = Case(index, field, claims).wanted
    return all(any(one.distance(value) is not None for value in values) for one in expected)


def _has(index: PageIndex, field: Field, stated: dict[str, Any], given: dict[str, Any]) -> bool:
    children = (child for child in field.children if child.name in stated)
    return all(agrees(index, one, stated[one.name], given.get(one.name)) for one in children)
