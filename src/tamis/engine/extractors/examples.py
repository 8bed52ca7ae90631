"""Checks that an example's `data` has the shape of its schema, before any page is fetched."""

from difflib import get_close_matches
from typing import Any

from tamis.contract.errors import InvalidRequest
from tamis.extract.schema import Field, Schema


def rows_of(data: Any, schema: Schema, where: str) -> list[dict[str, Any]]:
    if isinstance(data, list) and not schema.is_list:
        raise InvalidRequest(f"{where}: this is an array of records, so set `list` to true.")
    rows = data if isinstance(data, list) else [data]
    return [_record(row, schema.fields, where) for row in rows if row]


def _record(row: Any, fields: tuple[Field, ...], where: str) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise InvalidRequest(f"{where}: give an object here.")
    known = {field.name: field for field in fields}
    for name in row.keys() - known.keys():
        nearest = get_close_matches(name[:80], known, 1, 0)
        advice = f"; the nearest is {nearest[0]!r}" if nearest else ""
        raise InvalidRequest(f"{where}: {name[:80]!r} is not one of the fields{advice}.")
    return {name: _value(value, known[name], f"{where}.{name}") for name, value in row.items()}


def _value(value: Any, field: Field, where: str) -> Any:
    if isinstance(value, list) and not field.many:
        raise InvalidRequest(f"{where}: for several values, ask for the type {field.type}[].")
    given = value if isinstance(value, list) else [value]
    members = [one for one in given if one is not None and str(one).strip()]
    if field.type == "object":
        members = [_record(member, field.children, where) for member in members]
    elif not all(isinstance(member, str | int | float) for member in members):
        raise InvalidRequest(f"{where}: give the value as text, a number, true or false.")
    return (members if field.many else members[0]) if members else None
