"""The `tamis teach` command that would settle some fields, ready to paste into a shell."""

import json
import re
import shlex
from decimal import Decimal
from typing import Any

from tamis.contract.field_types import TYPES
from tamis.contract.limits import LEAST_TO_FILL_IN
from tamis.engine.extractors.suggestions import Suggestions
from tamis.extract.schema import Field, Schema
from tamis.page.source import Source

_MOST_FIELDS = 12
_MOST_CHARACTERS = 300
# Controls and direction overrides can disguise a command. In fish, a backslash can end a quote.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\\]")


def teach_advice(
    lead: str, source: Source, schema: Schema, names: list[str], suggestions: Suggestions
) -> str:
    """`lead`, and then the command. Nothing may follow it, or it could not be copied."""
    filled = {
        name: texts
        for name, best in suggestions.items()
        if best[0].confidence >= LEAST_TO_FILL_IN
        and (texts := _as_typed(best[0].value, schema.leaves.get(name)))
    }
    shown = sorted(names, key=lambda name: name not in filled)[:_MOST_FIELDS] or ["title"]
    examples = [
        f"{_with_type(name, schema.leaves.get(name))}={text}"
        for name in shown
        for text in filled.get(name, ["VALUE"])
    ]
    flags = ["--list"] * schema.is_list
    looks_like_a_flag = any(name.startswith("-") for name in shown)
    words = [*flags, "--", *examples] if looks_like_a_flag else [*examples, *flags]
    caution = " (what is filled in is a suggestion, so check it first)" if filled else ""
    return f"{lead}{caution}: tamis teach {shlex.join([source.url or 'FILE', *words])}"


def _with_type(name: str, field: Field | None) -> str:
    kind = f"{field.type}{'[]' * field.many}" if field and field.type in TYPES else "string"
    return name if kind == "string" and ":" not in name else f"{name}:{kind}"


def _as_typed(value: Any, field: Field | None) -> list[str]:
    """One text for each member, or none if the value does not suit a command line."""
    if field and field.type not in TYPES:
        return []
    texts = [_text(member) for member in (value if isinstance(value, list) else [value])]
    is_short = sum(map(len, texts)) <= _MOST_CHARACTERS
    return texts if is_short and all(texts) and not any(map(_UNSAFE.search, texts)) else []


def _text(value: Any) -> str:
    if isinstance(value, float):
        return format(Decimal(repr(value)).normalize(), "f")  # 1299, not 1299.0 or 1.299e3
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
