"""`tamis admin`: the operator's commands, which work on the database itself."""

import typer

admin = typer.Typer(no_args_is_help=True, help="The operator's commands.")
