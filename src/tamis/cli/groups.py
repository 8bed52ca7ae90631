"""A group of commands, one of which needs no name."""

from typing import Any

import typer
from typer.core import TyperGroup


def group(help: str, bare: str, otherwise: str | None = None) -> typer.Typer:
    """`bare` runs with no arguments, and `otherwise` when the first is not a command's name."""

    class WithDefault(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            if not args or args == ["--json"]:
                args = [bare, *args]
            elif otherwise and args[0] not in (*self.commands, "-h", "--help"):
                args = [otherwise, *args]
            return super().parse_args(ctx, args)

    return typer.Typer(cls=WithDefault, help=help, rich_markup_mode=None)
