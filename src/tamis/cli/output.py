"""Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

# A page's text must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    print(_CONTROL.sub("", text) if sys.stdout.isatty() else text, flush=True)


def show_json(value: Any) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=2))


def show_table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [[" ".join(str(cell).split()) for cell in row] for row in (head, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        show("  ".join(map(str.ljust, line, widths)).rstrip())


def note(text: str) -> None:
    print(_CONTROL.sub("", text), file=sys.stderr, flush=True)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        note(f"warning: {warning}")
