"""`python -m recipe DATA WORK`: build the bundled model. A rerun resumes."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
from spacy.cli._util import parse_config_overrides

from spacy_fnet import pretrained
from spacy_fnet.errors import UserError

from .stages import Stages

FOLDERS = ("fewnerd", "marked", "names", "raw", "wikipedia")


def build(
    context: typer.Context,
    data: Annotated[
        Path, typer.Argument(exists=True, help="The folder that docs/recipe.md lists.")
    ],
    work: Annotated[Path, typer.Argument(help="Where the stages and the model are written.")],
    install: Annotated[bool, typer.Option(help="Replace the shipped model with it.")] = False,
    scale: Annotated[float, typer.Option(min=0, help="The share of the text to use.")] = 1.0,
    recogniser: Annotated[str, typer.Option(help="Finds names in news.")] = Stages.recogniser,
    encoder: Annotated[str, typer.Option(help="The teacher's transformer.")] = Stages.encoder,
) -> None:
    """Further options, such as --training.max_steps 100, change configs/student.cfg."""
    if missing := [name for name in FOLDERS if not (data / name).is_dir()]:
        raise UserError(f"This has no folder {missing[0]}. docs/recipe.md lists the data.", data)
    overrides = parse_config_overrides(context.args)
    if install and (overrides or scale != 1):
        raise UserError("Only a model built at full size, with no overrides, can be installed.")
    model = Stages(data, work, recogniser, encoder, scale, overrides).model()
    if install:
        for file in model.glob("[!.]*"):
            shutil.copyfile(file, pretrained.FOLDER / pretrained.DEFAULT / file.name)
    print(f"The model is in {model}. Try it with spacy_fnet.load(pretrained={str(model)!r}).")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(build)
    try:
        app()
    except UserError as error:
        sys.exit(f"Error: {error}")
