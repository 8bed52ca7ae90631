"""An extractor's rules. A spec is data: nothing in it is ever run as code."""

from typing import Literal

from tamis.contract.base import Request


class Rule(Request):
    selector: str
    extract: str = "text"
    transform: list[Literal["trim", "toNumber", "absoluteUrl"]] = []


class Spec(Request):
    root: str | None = None
    fields: dict[str, Rule]
