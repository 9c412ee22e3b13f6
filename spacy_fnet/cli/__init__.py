"""The `spacy-fnet` command. Its modules import spaCy and torch only once a command runs."""

import io
import os
import sys
from importlib import import_module

import typer

from ..errors import UserError

# Each is a module here, with a function of the same name.
COMMANDS = (
    *("annotate", "review", "convert", "init"),
    *("evaluate", "calibrate", "label", "induce", "distill"),
)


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
    # A console that lacks a character, as one in cp1252 does, shows its escape.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            build_app()(prog_name="spacy-fnet")
        finally:
            _flush_output()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ImportError as error:
        sys.exit(f"Error: The installation is broken: {error}. Run `pip check`, and reinstall.")


def _flush_output() -> None:
    """Python would otherwise meet a full disk while it exits, and print the exception."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
