"""A candidate is one possible answer for a field: a value, an array of them, or a column."""

from dataclasses import dataclass
from typing import Literal

from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.records import Group

Kind = Literal["single", "array", "column"]


@dataclass(slots=True, eq=False)
class Value:
    """A location's text, or a part of it."""

    location: Location
    text: str
    cut: str = ""  # which kind of part: one of `parts.CUTS`
    detail: str = ""  # tells it from the location's other parts of that kind
    offset: int = 0  # in the location's text


@dataclass(frozen=True, slots=True)
class DataArray:
    """Records that are objects in embedded data."""

    source: Literal["jsonld", "json"]
    selector: str | None
    path: str
    count: int


@dataclass(slots=True, eq=False)
class Candidate:
    kind: Kind
    values: list[Value | None]  # an array's members, or one for each sampled record of a list
    group: Group | DataArray | None = None

    @property
    def given(self) -> list[Value]:
        return [value for value in self.values if value]

    @property
    def first(self) -> Value:
        return next(value for value in self.values if value)

    @property
    def texts(self) -> list[str | None]:
        return [value.text if value else None for value in self.values]

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for candidates that say the same."""
        return tuple(key_of(value.text) if value else "" for value in self.values)
