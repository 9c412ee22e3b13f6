"""Options that several commands share."""

from typing import Annotated

import typer


def _known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        message = f"{name!r} is not an encoding. Give one such as cp1252 or utf-16."
        raise typer.BadParameter(message) from None
    return name


Encoding = Annotated[
    str | None,
    typer.Option(
        callback=_known_encoding, help="The encoding of text files, such as cp1252. Default: UTF-8."
    ),
]
