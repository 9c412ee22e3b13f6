"""The `spacy-fnet` command. Its modules import spaCy and torch only once a command runs."""

import sys
from importlib import import_module

import typer

from ..errors import UserError

# Each is a module here, with a function of the same name.
COMMANDS = ("annotate", "convert", "evaluate", "calibrate", "label", "induce", "distill")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Fine-grained entity types for spaCy.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in COMMANDS:
        app.command(name)(getattr(import_module(f"{__name__}.{name}"), name))
    return app


def main() -> None:
    try:
        build_app()(prog_name="spacy-fnet")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
