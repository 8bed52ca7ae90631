"""The advice that ends in a `tamis teach` command for some fields."""

from tamis.contract.limits import LEAST_TO_FILL_IN
from tamis.contract.teach_command import teach_command
from tamis.engine.extractors.suggestions import Suggestions
from tamis.extract.schema import Schema
from tamis.page.source import Source


def teach_advice(
    lead: str, source: Source, schema: Schema, names: list[str], suggestions: Suggestions
) -> str:
    """`lead`, and then the command. Nothing may follow it, or it could not be copied."""
    types = {name: schema.types.get(name, "string") for name in names or ["title"]}
    values = {
        name: best[0].value
        for name, best in suggestions.items()
        if best[0].confidence >= LEAST_TO_FILL_IN
    }
    page, flags = source.url or "FILE", ["--list"] * schema.is_list
    command = teach_command(page, types, values, flags)
    is_filled = command != teach_command(page, types, {}, flags)
    caution = " (what is filled in is a suggestion, so check it first)" if is_filled else ""
    return f"{lead}{caution}: {command}"
