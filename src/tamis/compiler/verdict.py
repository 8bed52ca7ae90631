"""What a vote decides about a field, and the old rule's cuts, which a new one may inherit."""

from dataclasses import dataclass
from typing import Any

from tamis.compiler.index.page import PageIndex
from tamis.extract.run import run_alone
from tamis.extract.schema import Field
from tamis.extract.spec import Rule
from tamis.extract.transforms import FOR_TYPE

_PLAIN = Field("text")


@dataclass(frozen=True, slots=True)
class Verdict:
    rule: Rule | None  # None: no rule can be trusted here
    changed: bool = False
    has_value: bool = False
    evident: bool = False  # the page itself names the value, whatever memory says
    extends: bool = False  # the old rule stands, with a fallback added


def cuts_in(rule: Rule) -> dict[str, Any]:
    finds = tuple(name for name in rule.transform if name not in FOR_TYPE.values())
    change = {"after": rule.after, "before": rule.before, "part": rule.part, "transform": finds}
    change["split"] = rule.split if rule.part is not None else None
    return {name: value for name, value in change.items() if value not in (None, ())}


def apply_cuts(index: PageIndex, text: str, change: dict[str, Any]) -> str | None:
    if not change:
        return text
    rule = Rule(path="text", **change)
    value: str | None = run_alone(index.locator, {"text": text}, rule, _PLAIN).value
    return value
