"""`spacy-fnet init`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError

_PACKAGE = Path(__file__).parents[1]
# A wheel has them in the package, and a clone beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
NAMES = sorted(file.stem for file in CONFIGS.glob("*.cfg"))


def init(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(NAMES)}.")],
    output: Annotated[
        Path | None, typer.Argument(help="The file to write, or - to print it. Default: NAME.cfg.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that differs.")] = False,
) -> None:
    """Write a config for `spacy train`."""
    from ..io.outputs import atomic_output

    name = name.lower().removesuffix(".cfg")
    if name not in NAMES:
        raise UserError(f"There is no config {name!r}. Choose one of: {', '.join(NAMES)}.")
    config = (CONFIGS / f"{name}.cfg").read_bytes()
    if str(output) == "-":
        return typer.echo(config, nl=False)
    output = output or Path()
    output = output / f"{name}.cfg" if output.is_dir() else output
    if output.exists() and output.read_bytes() != config and not force:
        raise UserError("this file may hold your changes. Name another, or add --force.", output)
    with atomic_output(output) as draft:
        draft.write_bytes(config)
    print(f"Wrote {output}. Train with:")
    print(
        f"python -m spacy train {output} -o model --paths.train TRAIN.spacy --paths.dev DEV.spacy"
    )
