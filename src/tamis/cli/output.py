"""Results go to standard output, and everything else to standard error."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

# A page's text must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    print(_CONTROL.sub("", text) if sys.stdout.isatty() else text, flush=True)


def show_json(value: Any) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=2))


def show_parts(parts: Iterable[str]) -> None:
    """Text that has its own line ends."""
    is_terminal = sys.stdout.isatty()
    sys.stdout.writelines(_CONTROL.sub("", part) if is_terminal else part for part in parts)
    sys.stdout.flush()


def table_text(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [[" ".join(str(cell).split()) for cell in row] for row in (head, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def show_table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    show(table_text(head, rows))


def report_os_error(failure: OSError, output: str | None = None) -> None:
    """Names the cause, such as a full disk, and the file if it is known."""
    place, cause = output or failure.filename, failure.strerror or failure
    note(f"{place}: {cause}." if place else f"{cause}.")
    # Or Python would try again as it exits, and print that failure too.
    with suppress(OSError):
        sys.stdout.flush()
        return
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(text: str) -> None:
    print(_CONTROL.sub("", text), file=sys.stderr, flush=True)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        note(f"warning: {warning}")
