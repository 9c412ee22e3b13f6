"""Loading a pipeline that the user has named."""

from pathlib import Path
from typing import TYPE_CHECKING

import spacy
from spacy.language import Language

from .. import load
from ..errors import UserError

if TYPE_CHECKING:
    from .fine_types import FineTypes


def load_pipeline(name: str | Path | None) -> Language:
    """A folder or an installed package or, for `None`, the bundled pipeline."""
    if name is None:
        return load()
    if not (
        Path(name).exists() or spacy.util.is_package(str(name)) or str(name).startswith("blank:")
    ):
        raise UserError(
            f"There is no pipeline {str(name)!r}. Name a folder such as training/model-best, or "
            f"install a package: python -m spacy download {name}"
        )
    try:
        return spacy.load(name)
    except UserError:
        raise
    except Exception as error:
        # Each of spaCy's components fails in a way of its own on a damaged file.
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"this is not a whole spaCy pipeline. Copy, install or train it again. ({reason})", name
        ) from error


def find_typer(nlp: Language) -> "FineTypes":
    from .fine_types import FineTypes

    for _, component in nlp.pipeline:
        if isinstance(component, FineTypes):
            return component
    raise UserError(
        f"This pipeline has no fine_types component, only {nlp.pipe_names}. Name one that has."
    )
