"""What a page calls a location."""

from dataclasses import dataclass
from typing import Any

from tamis.compiler.fit import Fit
from tamis.compiler.index.location import Location
from tamis.compiler.weights import Features

# The features that mark a value as another one: an old price, a neighbour's, a menu's.
FLAWS = (
    "other_name",
    "outer_other",
    "narrowed",
    "unqualified",
    "struck",
    "superseded",
    "chrome",
    "repeated",
    "hidden",
    "unseen",
)


@dataclass(slots=True, eq=False)
class Candidate:
    location: Location
    fit: Fit
    features: Features
    text: str  # the part of the location's text that is the value
    key: str = ""  # equal for candidates that say the same
    score: float = 0
    change: dict[str, Any] | None = None  # the cuts that give `text`, if not those of `fit`

    @property
    def flaws(self) -> set[str]:
        return {name for name in FLAWS if self.features.get(name)}


@dataclass(frozen=True, slots=True)
class Reading:
    """One thing that the value might be, and the candidates that say so, best first."""

    candidates: list[Candidate]
    probability: float
