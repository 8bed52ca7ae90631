"""The errors of extracting. Each says what to do next."""

import shlex

from tamis.contract.errors import CannotExtract, HealLimit
from tamis.extract.schema import TYPES, Schema
from tamis.fetch.classify import Verdict
from tamis.page.source import Source

_WALLS = {"login_required": "a login wall", "error_page": "an error page"}


def teach_line(source: Source, schema: Schema, names: list[str]) -> str:
    """The command that would settle these fields."""
    examples = []
    for name in names[:12] or ["title"]:
        field = schema.leaves.get(name)
        kind = f"{field.type}{'[]' * field.many}" if field and field.type in TYPES else "string"
        examples.append(shlex.quote(f"{name}{f':{kind}' * (kind != 'string')}=VALUE"))
    target = shlex.quote(source.url) if source.url else "FILE"
    return " ".join(["tamis teach", target, *examples, *["--list"] * schema.is_list])


def not_found(
    source: Source, schema: Schema, is_known_site: bool, note: str | None = None
) -> CannotExtract:
    names = list(schema.leaves)
    what = "No list with these fields" if schema.is_list else "Too few of these fields"
    cause = "This does not look like the pages that the extractor knows. " * is_known_site
    return CannotExtract(
        f"{cause}{what} could be found with confidence. {f'{note} ' if note else ''}"
        f"If the page has them, show it once: {teach_line(source, schema, names)}",
        {"unresolved": names},
    )


def not_a_page(verdict: Verdict) -> CannotExtract:
    if verdict.kind == "js_shell":
        message = (
            "This page is empty until its scripts run. Give its URL, and let a browser render it."
        )
    else:
        advice = (
            "Send your cookies with the request."
            if verdict.kind == "login_required"
            else "Try again later."
        )
        message = (
            f"This is {_WALLS.get(verdict.kind, 'a block page')}, not the page itself. {advice}"
        )
    return CannotExtract(message, {"class": verdict.kind, "vendor": verdict.vendor})


def heal_limit(source: Source, schema: Schema, limit: int, wait: float | None) -> HealLimit:
    cause = f"its {limit} rebuilds for today are spent" if limit else "healing is turned off"
    return HealLimit(
        f"This page's layout has changed, and {cause} (TAMIS_HEALS_PER_DAY). "
        f"Teach the new one: {teach_line(source, schema, list(schema.leaves))}",
        {"limit": limit} | ({"retryAfter": round(wait)} if wait else {}),
        retryable=bool(limit),
    )
